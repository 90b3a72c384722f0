import { writeFileSync } from "node:fs";
import { compilePlainRows } from "./compile-plain-rows.mjs";

writeFileSync(new URL("../src/formats/table/plain-rows.generated.ts", import.meta.url), await compilePlainRows());
