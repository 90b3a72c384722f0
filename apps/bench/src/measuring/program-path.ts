import { join } from "node:path";

/** Where a program of the folder `processes` is built. The bundler may put this code anywhere, so it starts from the running one. */
export function programPath(name: string): string {
  return join(process.argv[1], "../../processes", name);
}
