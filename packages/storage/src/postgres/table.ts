/*
 * One table:  id bytea PRIMARY KEY | key bytea | value bytea | expires bigint (epoch milliseconds, NULL for never)
 *
 * Keys are UTF-8 in a bytea, because text cannot hold a NUL. A B-tree refuses entries of over about 2,700 bytes, so the id
 * of a key of over 512 bytes is its first 512 and its SHA-256. Other keys are their own ids, so one index also finds prefixes.
 */
import { copyBytes, describe, fromUtf8, toUtf8 } from "@pds/core";
import type { Row } from "../changes";
import { quoteName } from "../table-name";
import { type PostgresConnection, type Query, sqlStateOf } from "./connection";

const HEAD_BYTES = 512;
const ID = `CASE WHEN length(key) <= ${HEAD_BYTES} THEN key ELSE substring(key FOR ${HEAD_BYTES}) || sha256(key) END`;

/** The rows of the keys in $1. An array, unlike a join, uses the index whatever the table's statistics say. */
const IS_WANTED = `id = ANY (ARRAY(SELECT ${ID} FROM unnest($1::bytea[]) AS wanted (key)))`;
const IS_LIVE = "(expires IS NULL OR expires > $2)";

/** The expiry of a row that is only there to be locked. It is before any time, so such rows are reclaimed first. */
const PLACEHOLDER = Number.MIN_SAFE_INTEGER;

/** PostgreSQL cuts a longer name short without an error, so two tables' names could become one. */
const LONGEST_NAME = 63;

/** The driver writes a statement's values as one hexadecimal string, without giving the event loop a turn. */
const BYTES_PER_STATEMENT = 2 ** 21;

const UNDEFINED_TABLE = "42P01";
/** How CREATE TABLE fails when another process has just made it: a duplicate table, type or catalogue row. */
const MADE_BY_ANOTHER = ["42P07", "42710", "23505"];

interface StoredRow {
  key: Uint8Array;
  value: Uint8Array;
  /** A bigint column comes as text unless the caller has told the driver otherwise. */
  expires: string | number | bigint | null;
}

/** As a Buffer, which every version of the driver takes for bytes. */
function encodeKey(key: string): Uint8Array {
  return copyBytes(toUtf8(key));
}

function liveRows(stored: readonly StoredRow[], time: number): Map<string, Row> {
  const rows = new Map<string, Row>();
  for (const row of stored) {
    const expires = Number(row.expires ?? Infinity);
    if (expires > time) rows.set(fromUtf8(row.key), { value: row.value, expires });
  }
  return rows;
}

function* inStatements(rows: ReadonlyMap<string, Row>): Iterable<[string, Row][]> {
  let batch: [string, Row][] = [];
  let bytes = 0;
  for (const [key, row] of rows) {
    if (batch.length > 0 && bytes + row.value.length > BYTES_PER_STATEMENT) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push([key, row]);
    bytes += row.value.length;
  }
  if (batch.length > 0) yield batch;
}

/** The store's statements. Those that take locks take them in order of id, so no two transactions wait for each other. */
export class PostgresTable {
  private readonly connection: PostgresConnection;
  private readonly quoted: string;
  private making: Promise<void> | undefined = undefined;

  constructor(connection: PostgresConnection, name: string) {
    if (toUtf8(name).length > LONGEST_NAME) {
      throw new RangeError(`table must be a name of at most ${LONGEST_NAME} bytes, got ${describe(name)}.`);
    }
    this.connection = connection;
    this.quoted = quoteName(name);
  }

  /** Runs `work`, making the table only if it is missing, so that a role which may not make tables can use one. */
  async whenMade<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (sqlStateOf(error) !== UNDEFINED_TABLE) throw error;
    }
    this.making ??= this.make().finally(() => {
      this.making = undefined;
    });
    await this.making;
    return work();
  }

  /** The result of work that adds no row, or undefined if there is no table. Only a write makes one. */
  ifMade<T>(work: Promise<T>): Promise<T | undefined> {
    return work.catch((error) => (sqlStateOf(error) === UNDEFINED_TABLE ? undefined : Promise.reject(error)));
  }

  async select(keys: readonly string[], time: number): Promise<Map<string, Row>> {
    const sql = `SELECT key, value, expires FROM ${this.quoted} WHERE ${IS_WANTED} AND ${IS_LIVE}`;
    return liveRows(await this.connection.read<StoredRow>(sql, [keys.map(encodeKey), time]), time);
  }

  /**
   * Locks the keys' rows, and gives those that are live. SELECT FOR UPDATE would not do: it locks nothing for a key that
   * has no row yet.
   */
  async lock(query: Query, keys: readonly string[], time: number): Promise<Map<string, Row>> {
    const stored = await query<StoredRow>(
      `INSERT INTO ${this.quoted} AS stored (id, key, value, expires)
       SELECT ${ID}, key, '', ${PLACEHOLDER} FROM unnest($1::bytea[]) AS wanted (key) ORDER BY 1
       ON CONFLICT (id) DO UPDATE SET expires = stored.expires RETURNING key, value, expires`,
      [keys.map(encodeKey)],
    );
    return liveRows(stored, time);
  }

  /** Writes rows that are locked already. */
  async upsert(query: Query, rows: ReadonlyMap<string, Row>): Promise<void> {
    for (const batch of inStatements(rows)) {
      await query(
        `INSERT INTO ${this.quoted} (id, key, value, expires)
         SELECT ${ID}, key, value, expires FROM unnest($1::bytea[], $2::bytea[], $3::bigint[]) AS written (key, value, expires)
         ON CONFLICT (id) DO UPDATE SET value = excluded.value, expires = excluded.expires`,
        [
          batch.map(([key]) => encodeKey(key)),
          batch.map(([, { value }]) => value),
          batch.map(([, { expires }]) => (expires === Infinity ? null : expires)),
        ],
      );
    }
  }

  /** Deletes up to `most` expired rows, placeholders first. It waits for no lock, so it cannot close a cycle of waits. */
  async reclaim(query: Query, time: number, most: number): Promise<void> {
    const expired = `SELECT id FROM ${this.quoted} WHERE expires <= $1 ORDER BY expires LIMIT $2 FOR UPDATE SKIP LOCKED`;
    await query(`DELETE FROM ${this.quoted} WHERE id = ANY (ARRAY(${expired}))`, [time, most]);
  }

  async remove(query: Query, keys: readonly string[]): Promise<void> {
    const locked = `SELECT id FROM ${this.quoted} WHERE ${IS_WANTED} ORDER BY id FOR UPDATE`;
    await query(`DELETE FROM ${this.quoted} WHERE id = ANY (ARRAY(${locked}))`, [keys.map(encodeKey)]);
  }

  /** Up to `most` live keys that may start with `prefix`, from the id `from` on, and the id to go on from if there are more. */
  async list(
    prefix: string,
    from: Uint8Array | undefined,
    time: number,
    most: number,
  ): Promise<{ keys: string[]; next?: Uint8Array }> {
    const head = encodeKey(prefix).subarray(0, HEAD_BYTES);
    // This is past every id that starts with the head: UTF-8 has no byte 255, and a digest has only 32 bytes.
    const end = copyBytes(Uint8Array.from([...head, ...new Array<number>(33).fill(255)]));
    const rows = await this.connection.read<{ id: Uint8Array; key: Uint8Array }>(
      `SELECT id, key FROM ${this.quoted} WHERE id >= $1 AND ${IS_LIVE} AND id < $3 ORDER BY id LIMIT $4`,
      [from ?? head, time, end, most + 1],
    );
    return { keys: rows.slice(0, most).map(({ key }) => fromUtf8(key)), next: rows[most]?.id };
  }

  /** The table and its index come in one transaction, so of processes that start together one makes both. */
  private async make(): Promise<void> {
    try {
      await this.connection.write(async (query) => {
        await query(
          `CREATE TABLE ${this.quoted} (id bytea PRIMARY KEY, key bytea NOT NULL, value bytea NOT NULL, expires bigint)`,
        );
        await query(`CREATE INDEX ON ${this.quoted} (expires) WHERE expires IS NOT NULL`);
      });
    } catch (error) {
      if (!MADE_BY_ANOTHER.includes(sqlStateOf(error))) throw error;
    }
  }
}
