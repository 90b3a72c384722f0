import { race, type Timing } from "./speed/race";
import { ratioTable, timingTable } from "./speed/tables";
import { formatTable, showProgress } from "./terminal";

const timings: Timing[] = [];
for (const keys of ["short", "uuid", "url"] as const) timings.push(...(await race(keys, 1_000_000, 5)));
showProgress("");
console.log(`${formatTable(timingTable(timings), 2)}\n\n${formatTable(ratioTable(timings), 2)}`);
