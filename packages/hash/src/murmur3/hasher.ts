import { ALGORITHMS } from "@pds/core";
import { checkSeed, type Hasher } from "../hasher";
import { MurmurHasher } from "../murmur";
import { Murmur3Engine } from "./engine";
import { fastestMurmur3Kernel } from "./kernel";

export class Murmur3Hasher extends MurmurHasher {
  override readonly algorithm = "murmur3";
  declare readonly engine: Murmur3Engine;
}

/** One engine serves every seed. It is compiled on first use. */
let engine: Murmur3Engine | undefined;

const warnedSeeds = new Set<bigint>();

/** Such a seed is not refused, since other systems' data may have been made with it. */
function warnIfWeak(seed: bigint): void {
  if (seed < 1n || seed > 8n || warnedSeeds.has(seed)) return;
  warnedSeeds.add(seed);
  console.warn(
    `pds: murmur3(${seed}n) gives only even hashes to ${seed}-byte items, so a HyperLogLog counts far too few of them. ` +
      "Use the seed 0n, or one above 8n.",
  );
}

/**
 * The first half of MurmurHash3 x64 128. With the default seed it is the hash of PostgreSQL's hll extension.
 * A seed from 1n to 8n is warned of on the console: the algorithm gives only even hashes to items of that many bytes.
 * Under `murmur3(7n)`, 100,000 ids of seven bytes count as about 13,000.
 */
export function murmur3(seed: bigint = ALGORITHMS.murmur3.defaultSeed): Hasher {
  checkSeed(seed);
  warnIfWeak(seed);
  engine ??= new Murmur3Engine(fastestMurmur3Kernel());
  return new Murmur3Hasher(seed, engine);
}
