/*
 * One table:  id bytea PRIMARY KEY | key bytea | value bytea | expires bigint (epoch milliseconds, NULL for never)
 *
 * Keys are UTF-8 in a bytea, because text cannot hold a NUL. A B-tree refuses entries of over about 2,700 bytes, so the id
 * of a key of over 512 bytes is its first 512 and its SHA-256. Other keys are their own ids, so one index also finds prefixes.
 */
import { copyBytes, describe, toUtf8 } from "@pds/core";
import type { Row } from "../changes";
import { LARGEST_SCANNED_VALUE, type Scanned, type ScanWishes } from "../scan";
import { quoteName } from "../table-name";
import { type PostgresConnection, type Query, sqlStateOf } from "./connection";
import {
  decodeKey,
  decodeRows,
  encodeKey,
  fromHex,
  inStatements,
  type KeyedRow,
  parametersOf,
  ROW_AS_TEXT,
  SENT_ROWS,
  type TextRow,
} from "./wire";

const HEAD_BYTES = 512;
const ID = `CASE WHEN length(key) <= ${HEAD_BYTES} THEN key ELSE substring(key FOR ${HEAD_BYTES}) || sha256(key) END`;

/** The rows of the keys in $1. An array, unlike a join, uses the index whatever the table's statistics say. */
const IS_WANTED = `id = ANY (ARRAY(SELECT ${ID} FROM unnest($1::bytea[]) AS wanted (key)))`;
const IS_LIVE = "(expires IS NULL OR expires > $2)";

/** Without statistics the planner takes a range to be small, and would read and sort all of it for each page. */
const IN_INDEX_ORDER = "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off";

/** PostgreSQL cuts a longer name short without an error, so two tables' names could become one. */
const LONGEST_NAME = 63;

/** Free space lets a row's next version stay on its page, and a value of up to half a page is not moved out of it. */
const STORAGE = "fillfactor = 70, toast_tuple_target = 4080";

const UNDEFINED_TABLE = "42P01";
/** How CREATE TABLE fails when another process has just made it: a duplicate table, type or catalogue row. */
const MADE_BY_ANOTHER = ["42P07", "42710", "23505"];

/**
 * The store's statements. Those that wait for locks take them in order of id, as 0.1 does, so no two transactions wait for
 * each other. Only `insert` comes out of that order, so a transaction that holds other keys must not wait long in it.
 */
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

  /** The live rows of these keys. */
  async select(query: Query, keys: readonly string[], time: number): Promise<Map<string, Row>> {
    const sql = `SELECT ${ROW_AS_TEXT} FROM ${this.quoted} WHERE ${IS_WANTED} AND ${IS_LIVE}`;
    return decodeRows(await query<TextRow>(sql, [keys.map(encodeKey), time]));
  }

  /** Locks and gives the rows that these keys have, live or not. Without `mayWait`, it leaves out those that are locked. */
  async lock(query: Query, keys: readonly string[], mayWait: boolean): Promise<Map<string, Row>> {
    const order = mayWait ? "ORDER BY id FOR UPDATE" : "FOR UPDATE SKIP LOCKED";
    const sql = `SELECT ${ROW_AS_TEXT} FROM ${this.quoted} WHERE ${IS_WANTED} ${order}`;
    return decodeRows(await query<TextRow>(sql, [keys.map(encodeKey)]));
  }

  /** Those of the keys that have a row, live or not. */
  async existing(query: Query, keys: readonly string[]): Promise<Set<string>> {
    const sql = `SELECT encode(key, 'hex') AS key FROM ${this.quoted} WHERE ${IS_WANTED}`;
    return new Set((await query<{ key: string }>(sql, [keys.map(encodeKey)])).map(({ key }) => decodeKey(key)));
  }

  /** Locks these keys, adding an empty row for each that has none. Gives those, which the caller must replace or remove. */
  async reserve(query: Query, keys: readonly string[]): Promise<string[]> {
    // A row that the WHERE turns down is locked all the same, and gets no new version.
    const added = await query<{ key: string }>(
      `INSERT INTO ${this.quoted} (id, key, value) SELECT ${ID}, key, '' FROM unnest($1::bytea[]) AS wanted (key) ORDER BY 1
       ON CONFLICT (id) DO UPDATE SET value = '' WHERE false RETURNING encode(key, 'hex') AS key`,
      [keys.map(encodeKey)],
    );
    return added.map(({ key }) => decodeKey(key));
  }

  /** Adds rows for keys that had none. False if another writer has added one of them since. */
  async insert(query: Query, rows: readonly KeyedRow[]): Promise<boolean> {
    for (const batch of inStatements(rows.toSorted(([a], [b]) => (a < b ? -1 : 1)))) {
      const added = await query(`${this.insertion} ON CONFLICT (id) DO NOTHING RETURNING ''`, parametersOf(batch));
      if (added.length < batch.length) return false;
    }
    return true;
  }

  /** Writes rows that are locked already. Unlike an UPDATE, this finds them by the index whatever the statistics say. */
  async replace(query: Query, rows: readonly KeyedRow[]): Promise<void> {
    const sql = `${this.insertion} ON CONFLICT (id) DO UPDATE SET value = excluded.value, expires = excluded.expires`;
    for (const batch of inStatements(rows)) await query(sql, parametersOf(batch));
  }

  /**
   * Deletes the first `most` rows that expire from `from` to `to`, and gives the last one's expiry if there were that many.
   * It waits for no lock, so it cannot close a cycle of waits.
   */
  async reclaim(query: Query, from: number, to: number, most: number): Promise<number | undefined> {
    const expired = `SELECT id FROM ${this.quoted} WHERE expires BETWEEN $1 AND $2
      ORDER BY expires LIMIT $3 FOR UPDATE SKIP LOCKED`;
    await query(IN_INDEX_ORDER);
    const [last] = await query<{ expires: string }>(
      `WITH gone AS (DELETE FROM ${this.quoted} WHERE id = ANY (ARRAY(${expired})) RETURNING expires)
       SELECT max(expires)::text AS expires FROM gone HAVING count(*) = $3`,
      [from, to, most],
    );
    return last && Number(last.expires);
  }

  async remove(query: Query, keys: readonly string[]): Promise<void> {
    const locked = `SELECT id FROM ${this.quoted} WHERE ${IS_WANTED} ORDER BY id FOR UPDATE`;
    await query(`DELETE FROM ${this.quoted} WHERE id = ANY (ARRAY(${locked}))`, [keys.map(encodeKey)]);
  }

  /** Up to `most` live keys that start with `prefix`, from the id `from` on, and the id to go on from if there are more. */
  async list(
    prefix: string,
    from: Uint8Array | undefined,
    time: number,
    most: number,
    { containing = [""], wantsValues }: ScanWishes,
  ): Promise<Scanned & { next?: Uint8Array }> {
    const head = encodeKey(prefix).subarray(0, HEAD_BYTES);
    // This is past every id that starts with the head: UTF-8 has no byte 255, and a digest has only 32 bytes.
    const end = copyBytes(Uint8Array.from([...head, ...new Array<number>(33).fill(255)]));
    const isWanted = containing.map((_, i) => `position($${6 + i}::bytea IN key) > 0`).join(" OR ");
    const largest = wantsValues?.() ? LARGEST_SCANNED_VALUE : -1;
    const rows = await this.connection.read(async (query) => {
      await query(IN_INDEX_ORDER);
      return query<{ place: string | null; key: string; value: string | null }>(
        `SELECT encode(nullif(id, key), 'hex') AS place, encode(key, 'hex') AS key,
           CASE WHEN length(value) <= $5 THEN encode(value, 'hex') END AS value
         FROM ${this.quoted} WHERE id >= $1 AND ${IS_LIVE} AND id < $3 AND (${isWanted}) ORDER BY id LIMIT $4`,
        [from ?? head, time, end, most + 1, largest, ...containing.map(encodeKey)],
      );
    });
    const keys: string[] = [];
    const values: (Uint8Array | undefined)[] = [];
    for (const row of rows.slice(0, most)) {
      const key = decodeKey(row.key);
      // Only the prefix's head was compared.
      if (!key.startsWith(prefix)) continue;
      keys.push(key);
      values.push(row.value === null ? undefined : fromHex(row.value));
    }
    return { keys, values, next: rows[most] && fromHex(rows[most].place ?? rows[most].key) };
  }

  private get insertion(): string {
    return `INSERT INTO ${this.quoted} (id, key, value, expires) SELECT ${ID}, key, value, expires FROM ${SENT_ROWS}`;
  }

  /** The table and its index come in one transaction, so of processes that start together one makes both. */
  private async make(): Promise<void> {
    try {
      await this.connection.write(async (query) => {
        await query(
          `CREATE TABLE ${this.quoted} (id bytea PRIMARY KEY, key bytea NOT NULL, value bytea NOT NULL, expires bigint)
           WITH (${STORAGE})`,
        );
        await query(`CREATE INDEX ON ${this.quoted} (expires) WHERE expires IS NOT NULL`);
      });
    } catch (error) {
      if (!MADE_BY_ANOTHER.includes(sqlStateOf(error))) throw error;
    }
  }
}
