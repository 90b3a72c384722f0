import type { Store } from "@pds/storage";

/** A store on a connection of the command's own. */
export interface OpenStore {
  store: Store;
  close(): unknown;
}

/** How long a server may take to accept the connection, in milliseconds. */
export const CONNECT_TIMEOUT = 10_000;

function isMissing(error: unknown, name: string): boolean {
  const { code, message } = error as NodeJS.ErrnoException;
  return code === "ERR_UNKNOWN_BUILTIN_MODULE" || (code === "ERR_MODULE_NOT_FOUND" && message.includes(`'${name}'`));
}

/** The first of the drivers that is installed. They are optional, so that nobody installs three databases to count lines. */
export async function loadDriver(
  database: string,
  names: readonly string[],
): Promise<{ name: string; driver: unknown }> {
  for (const name of names) {
    try {
      return { name, driver: await import(name) };
    } catch (error) {
      if (!isMissing(error, name)) throw error;
    }
  }
  const packages = names.filter((name) => !name.startsWith("node:"));
  const command = `npm install --global ${packages[0]}, or without --global if pds is installed in a project`;
  throw new Error(`${database} needs the package ${packages.join(" or ")} beside pds: ${command}`);
}
