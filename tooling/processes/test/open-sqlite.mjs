import { sqliteStore } from "@pds/storage";
import Database from "libsql";

export function openStore(target) {
  const { path = target, timeout } = target;
  return sqliteStore(new Database(path), { timeout });
}
