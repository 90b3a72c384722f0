import { HyperLogLog } from "@pds/hyperloglog";
import { decodeHyperLogLog, RedisBloomFilter } from "@pds/redis-compat-encoding";
import { thrownBy } from "@pds/testing/errors";
import { seeded } from "@pds/testing/random";
import { recorded } from "@pds/testing/vectors";
import { expect, test } from "vitest";

// `npm run fuzz` passes --mode long.
const rounds = import.meta.env.MODE === "long" ? 1_000_000 : 5000;
const random = seeded(process.env.FUZZ_SEED ?? 1);
const pick = (list) => list[random.below(list.length)];

function mutated(bytes) {
  const at = random.below(random.below(2) ? Math.min(bytes.length, 80) : bytes.length);
  return pick([
    () => Buffer.from(bytes).fill(bytes[at] ^ (1 << random.below(8)), at, at + 1),
    () =>
      Buffer.from(bytes).fill(
        pick([0, 0x7f, 0xff, random.below(256)]),
        at,
        Math.min(bytes.length, at + 1 + random.below(8)),
      ),
    () => bytes.subarray(0, at),
    () => Buffer.concat([bytes.subarray(0, at), random.bytes(random.below(4)), bytes.subarray(at + random.below(3))]),
  ])();
}

function outcomesOf(attempt) {
  const outcomes = new Set();
  for (let round = 0; round < rounds; round++) {
    const error = thrownBy(attempt);
    outcomes.add(error ? (error.code ?? error) : "decoded");
  }
  return outcomes;
}

test("a mutated HyperLogLog value decodes or gets a coded error", { timeout: 0 }, () => {
  const values = recorded("redis-hyperloglog").flatMap(({ value }) => (value ? [Buffer.from(value, "base64")] : []));
  const outcomes = outcomesOf(() => HyperLogLog.fromRegisters(decodeHyperLogLog(mutated(pick(values)))).count());
  expect(outcomes).toEqual(new Set(["decoded", "PDS_CORRUPT"]));
});

test("a mutated RedisBloom dump decodes or gets a coded error", { timeout: 0 }, () => {
  const dumps = recorded("redisbloom")
    .map(({ chunks }) => chunks)
    .filter(([{ data }]) => data);
  const outcomes = outcomesOf(() => {
    const chunks = pick(dumps).map(({ iterator, data }) => ({ iterator, data: Buffer.from(data, "base64") }));
    const chunk = random.below(2) ? chunks[0] : pick(chunks);
    if (random.below(8)) chunk.data = mutated(chunk.data);
    else chunks.splice(random.below(chunks.length), random.below(2), chunk);
    const filter = RedisBloomFilter.load(chunks);
    filter.has("item");
    filter.add("item");
    RedisBloomFilter.load(filter.dump());
  });
  expect(outcomes).toEqual(new Set(["decoded", "PDS_CORRUPT", "PDS_UNSUPPORTED_VERSION", "PDS_FULL"]));
});

test("mutated JSON of a RedisBloom filter decodes or gets a coded error", { timeout: 0 }, () => {
  const filter = new RedisBloomFilter({ capacity: 2 });
  filter.addEach([..."abcdefgh"]);
  const bytes = Buffer.from(filter.toJSON(), "base64");
  const outcomes = outcomesOf(() => RedisBloomFilter.fromJSON(mutated(bytes).toString("base64")).has("item"));
  expect(outcomes).toEqual(new Set(["decoded", "PDS_CORRUPT", "PDS_UNSUPPORTED_VERSION"]));
});
