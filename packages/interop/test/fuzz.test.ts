import { thrownBy } from "@pds/testing/errors";
import { seeded } from "@pds/testing/random";
import { expect, test } from "vitest";
import { DECODERS } from "./decoders";

// `npm run fuzz` passes --mode long.
const rounds = import.meta.env.MODE === "long" ? 1_000_000 : 4000;
const random = seeded(process.env.FUZZ_SEED ?? 1);
const pick = (list) => list[random.below(list.length)];

/** Changes to bytes at a position. */
const MUTATIONS = [
  (bytes, at) => bytes.with(at, bytes[at] ^ (1 << random.below(8))),
  (bytes, at) => bytes.with(at, random.below(256)),
  (bytes, at) => bytes.slice().fill(pick([0, 0x7f, 0x80, 0xff]), at, at + 1 + random.below(8)),
  (bytes, at) => bytes.slice(0, at),
  (bytes, at) =>
    new Uint8Array(
      Buffer.concat([bytes.subarray(0, at), random.bytes(random.below(9)), bytes.subarray(at + random.below(9))]),
    ),
];

/** Up to three mutations, mostly in the header, where a byte decides the most. */
function mutated(sample) {
  let bytes = new Uint8Array(sample);
  for (let left = pick([1, 1, 2, 3]); left > 0 && bytes.length > 0; left--) {
    bytes = pick(MUTATIONS)(bytes, random.below(Math.min(bytes.length, pick([8, 48, Infinity]))));
  }
  return bytes;
}

function addText(structure) {
  structure.add("item");
  return true;
}

test.each(DECODERS)("a mutated $name decodes or gets a coded error", { timeout: 0 }, (decoder) => {
  const { open, save, samples, add = addText, hasHeader = true } = decoder;
  const outcomes = new Set();
  for (let round = 0; round < rounds; round++) {
    const bytes = mutated(pick(samples));
    let structure;
    const error = thrownBy(() => {
      structure = open(bytes);
    });
    outcomes.add(error ? (error.code ?? error) : "decoded");
    if (error) continue;
    // Whatever opens must also work, and what it saves must open.
    const mustShow = add(structure);
    const copy = open(save(structure));
    if (mustShow && !(copy.has ? copy.has("item") : copy.count() >= 1)) outcomes.add(`lost an item in round ${round}`);
  }
  const ofVersions = hasHeader ? ["PDS_UNSUPPORTED_VERSION"] : [];
  expect(outcomes).toEqual(new Set(["decoded", "PDS_CORRUPT", "PDS_INCOMPATIBLE", ...ofVersions]));
});
