// Counts distinct search terms, one a line on standard input, with XXH64 as the hasher.
//   printf 'Redis\nredis \nbloom filter\n' | node examples/search-terms.mjs
import { createInterface } from "node:readline";
import { xxhash64 } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";

const terms = new HyperLogLog({ hasher: await xxhash64() });
for await (const line of createInterface({ input: process.stdin })) {
  // A sketch compares bytes, so spellings that mean the same are made the same first.
  const term = line.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
  if (term) terms.add(term);
}
const { lower, upper } = terms.bounds();
console.log(`${terms.count()} distinct terms (${lower} to ${upper} at 95% confidence)`);
