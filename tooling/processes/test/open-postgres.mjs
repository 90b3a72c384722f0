import { postgresStore } from "@pds/storage";
import pg from "pg";

export function openStore({ address, table, timeout }) {
  return postgresStore(
    new pg.Pool(address).on("error", () => {}),
    { table, timeout },
  );
}
