// Prints the comparison's rows. It has a process of its own, since collecting the benchmark's whole heap is slow.

import { murmur64a } from "@pds/hash";
import { compareGenerated, DEFAULT_SIZES } from "../compare/generated";
import type { Row } from "../compare/rows";

const most = Number(process.argv[2]);
const rows: Row[] = [];
for (const visitors of DEFAULT_SIZES.filter((size) => size <= most)) {
  // The benchmark has the time to fill every Set.
  rows.push(...(await compareGenerated(visitors, murmur64a(), { largestSet: most })));
}
console.log(JSON.stringify(rows));
