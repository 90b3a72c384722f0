import { WindowedBloomFilter } from "@pds/bloom";
import { HyperLogLog } from "@pds/hyperloglog";
import { formatFacts, write } from "../output";
import { openSaved, type Saved } from "../saved";
import { toJson } from "../text";

function factsOf(structure: Saved["structure"]): object {
  if (structure instanceof HyperLogLog) {
    const { precision, standardError } = structure;
    return { count: structure.count(), ...structure.bounds(), precision, standardError };
  }
  return { ...structure.stats(), ...(structure instanceof WindowedBloomFilter && { window: structure.window }) };
}

export async function inspect(path: string, { json }: { json?: boolean }): Promise<void> {
  const { structure, ...file } = await openSaved(path);
  const { algorithm, seed } = structure.hasher;
  const facts = { ...file, hasher: algorithm, seed: `0x${seed.toString(16)}`, ...factsOf(structure) };
  await write(json ? `${toJson(facts)}\n` : formatFacts(facts));
}
