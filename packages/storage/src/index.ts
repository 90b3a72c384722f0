export type { ErrorCode, PdsError } from "@pds/checks";
export { type MemoryStoreOptions, memoryStore } from "./memory-store";
export type { SqliteDatabase } from "./sqlite-connection";
export { type SqliteStoreOptions, sqliteStore } from "./sqlite-store";
export type { Change, Store } from "./store";
