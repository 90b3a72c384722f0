import { compileAssembly } from "@pds/scripts/assembly";

/** The text of src/formats/table/plain-rows.generated.ts. */
export function compilePlainRows() {
  return compileAssembly({
    folder: new URL("..", import.meta.url),
    sources: ["assembly/plain-rows.ts"],
    flags: ["--importMemory"],
    name: "PLAIN_ROWS_BASE64",
  });
}
