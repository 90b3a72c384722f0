import { accessSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { explainSystemError, UsageError } from "@pds/input";
import { type SqliteDatabase, sqliteStore } from "@pds/storage";
import { loadDriver, type OpenStore } from "./drivers";

type Database = new (path: string) => SqliteDatabase & { close(): unknown };

export async function openSqlite(file: string, table: string | undefined, mayCreate: boolean): Promise<OpenStore> {
  if (file === "" || file === ":memory:") throw new UsageError("--store needs a file, as in sqlite:visits.db");
  // The drivers take some relative names for URLs.
  const path = resolve(file);
  try {
    // A driver would make a misspelt file, in which every count is 0.
    accessSync(mayCreate ? dirname(path) : path);
  } catch (error) {
    throw explainSystemError(error, file);
  }
  const { driver } = await loadDriver("SQLite", ["better-sqlite3", "libsql", "node:sqlite"]);
  const classes = driver as { DatabaseSync?: Database; default: Database };
  const database = new (classes.DatabaseSync ?? classes.default)(path);
  return { store: sqliteStore(database, { table }), close: () => database.close() };
}
