/*
 * One table:  key BLOB PRIMARY KEY | value BLOB | expires (epoch milliseconds, NULL for never)
 *
 * Keys are UTF-8 in a BLOB, because drivers cut a TEXT value short at a NUL. Some bind empty bytes as NULL, hence ifnull().
 * Every statement has two parameters or more, since libsql takes a lone Buffer for an object of named ones.
 */
import { fromUtf8, messageOf, toUtf8 } from "@pds/core";
import type { Row } from "../changes";
import { LARGEST_SCANNED_VALUE, type Scanned, type ScanWishes } from "../scan";
import { quoteName } from "../table-name";
import { rowsOf, type SqliteDatabase, type SqliteStatement, type SqliteValue } from "./driver";
import { LONGEST_PACKED_KEY, PACKED_ROWS, unpackRows } from "./packed-rows";

/** A call into a driver costs several times what a row does. */
export const ROWS_PER_STATEMENT = 100;

const BYTES = "ifnull(?, x'')";
const IS_LIVE = "(expires IS NULL OR expires > ?)";

/** Drivers return a BLOB as a Uint8Array or an ArrayBuffer, and an empty one sometimes as null. */
function bytesOf(blob: unknown): Uint8Array {
  return ArrayBuffer.isView(blob) ? (blob as Uint8Array) : new Uint8Array((blob ?? []) as ArrayBuffer);
}

function isTableMissing(error: unknown): boolean {
  return /no such table/.test(messageOf(error));
}

function repeated(sql: string, count: number): string {
  return new Array<string>(count).fill(sql).join(", ");
}

/** The store's statements. Each runs within a transaction, on at most ROWS_PER_STATEMENT keys. */
export class SqliteTable {
  private readonly database: SqliteDatabase;
  private readonly name: string;
  private readonly quoted: string;
  private readonly statements = new Map<string, SqliteStatement>();
  private isMade = false;

  constructor(database: SqliteDatabase, name: string) {
    this.database = database;
    this.name = name;
    this.quoted = quoteName(name);
  }

  /**
   * Runs a transaction, making the table first. That is a step of its own, since rolling back a change of schema ends the
   * caller's open iterators. It may be needed again: a rollback of the caller's can take the table away.
   */
  whenMade<T>(transaction: () => T): T {
    if (this.isMade) {
      try {
        return transaction();
      } catch (error) {
        if (!isTableMissing(error)) throw error;
        this.isMade = false;
      }
    }
    const { database, quoted } = this;
    const index = quoteName(`${this.name}_expires`);
    database.exec(
      `CREATE TABLE IF NOT EXISTS ${quoted} (key BLOB PRIMARY KEY NOT NULL, value BLOB NOT NULL, expires INTEGER)`,
    );
    database.exec(`CREATE INDEX IF NOT EXISTS ${index} ON ${quoted} (expires) WHERE expires IS NOT NULL`);
    this.statements.clear();
    this.isMade = true;
    return transaction();
  }

  /** Runs a transaction that only reads. A question changes nothing, so without the table it gives undefined. */
  ifMade<T>(transaction: () => T): T | undefined {
    for (let attempt = 1; attempt <= 2; attempt++) {
      try {
        return transaction();
      } catch (error) {
        if (!isTableMissing(error)) throw error;
        this.statements.clear();
        // While another connection has the lock, SQLite goes by the schema that it last saw. This reads it again, or is busy.
        this.database.exec("SELECT count(*) FROM sqlite_master");
      }
    }
    return undefined;
  }

  /** The live rows of these keys. */
  select(keys: readonly string[], time: number): Map<string, Row> {
    if (keys.length === 0) return new Map();
    const statement = this.statement(`select ${keys.length}`, () => {
      const wanted = keys.map((_, position) => `(${position}, ${BYTES})`).join(", ");
      return `SELECT column1, value, expires FROM (VALUES ${wanted}) CROSS JOIN ${this.quoted} ON key = column2 WHERE ${IS_LIVE}`;
    });
    const rows = new Map<string, Row>();
    for (const [position, value, expires] of rowsOf(statement, [...keys.map(toUtf8), time])) {
      rows.set(keys[Number(position)], { value: bytesOf(value), expires: Number(expires ?? Infinity) });
    }
    return rows;
  }

  upsert(rows: ReadonlyMap<string, Row>): void {
    if (rows.size === 0) return;
    const statement = this.statement(
      `upsert ${rows.size}`,
      () => `INSERT INTO ${this.quoted} VALUES ${repeated(`(${BYTES}, ${BYTES}, ?)`, rows.size)}
        ON CONFLICT (key) DO UPDATE SET value = excluded.value, expires = excluded.expires`,
    );
    const parameters: SqliteValue[] = [];
    for (const [key, { value, expires }] of rows)
      parameters.push(toUtf8(key), value, expires === Infinity ? null : expires);
    statement.run(...parameters);
  }

  remove(keys: readonly string[]): void {
    const sql = (): string => `DELETE FROM ${this.quoted} WHERE key IN (?, ${repeated(BYTES, keys.length)})`;
    this.statement(`remove ${keys.length}`, sql).run(null, ...keys.map(toUtf8));
  }

  /** Deletes up to `most` expired rows. */
  reclaim(time: number, most: number): void {
    const { quoted } = this;
    const sql = (): string =>
      `DELETE FROM ${quoted} WHERE rowid IN (SELECT rowid FROM ${quoted} WHERE expires <= ? LIMIT ?)`;
    this.statement("reclaim", sql).run(time, most);
  }

  /** The live rows among the first `most` from `from` to before `end`, and the key that the next page starts at. */
  list(
    from: Uint8Array,
    end: Uint8Array,
    time: number,
    most: number,
    wishes: ScanWishes,
  ): Scanned & { next?: Uint8Array } {
    const { containing = [""], wantsValues } = wishes;
    const inRange = `FROM ${this.quoted} WHERE key >= ${BYTES} AND key < ?`;
    const findNext = this.statement("next page", () => `SELECT key ${inRange} ORDER BY key LIMIT 1 OFFSET ?`);
    const next = rowsOf(findNext, [from, end, most])
      .map(([key]) => bytesOf(key))
      .at(0);
    const isWanted = containing.map(() => `instr(key, ${BYTES}) > 0`).join(" OR ");
    const wanted = `${inRange} AND (${isWanted}) AND ${IS_LIVE}`;
    const parameters = [from, next ?? end, ...containing.map(toUtf8), time];
    const list = this.statement(`list ${containing.length}`, () => `SELECT ${PACKED_ROWS}, max(length(key)) ${wanted}`);
    const [[packed, longest]] = rowsOf(list, [wantsValues?.() ? LARGEST_SCANNED_VALUE : 0, ...parameters]);
    const { keys, values } = unpackRows(`${packed ?? ""}`);
    if (Number(longest) > LONGEST_PACKED_KEY) {
      const sql = (): string => `SELECT key ${wanted} AND length(key) > ${LONGEST_PACKED_KEY}`;
      const rows = rowsOf(this.statement(`list long ${containing.length}`, sql), parameters);
      keys.push(...rows.map(([key]) => fromUtf8(bytesOf(key))));
    }
    return { keys, values, next };
  }

  private statement(name: string, sql: () => string): SqliteStatement {
    const statement = this.statements.get(name) ?? (this.database.prepare(sql()) as SqliteStatement);
    this.statements.set(name, statement);
    return statement;
  }
}
