/** @module @pds/storage */

export type { Clock, Duration, ErrorCode, PdsError } from "@pds/core";
export { readCatalog, removeFromCatalog } from "./catalog/catalog";
export type { CatalogEntry } from "./catalog/entries";
export { type CopyOptions, type CopyResult, copyStore } from "./copy-store";
export { type MemoryStoreOptions, memoryStore } from "./memory-store";
export type { PostgresPool } from "./postgres/connection";
export { type PostgresStoreOptions, postgresStore } from "./postgres/store";
export type { SqliteDatabase } from "./sqlite/driver";
export { type SqliteStoreOptions, sqliteStore } from "./sqlite/store";
export type { Change, Store } from "./store";
