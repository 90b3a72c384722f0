// The one program that every runtime must agree on.
import { BloomFilter, ScalableBloomFilter, SeenHistory } from "@pds/bloom";
import { murmur64a, xxhash64 } from "@pds/hash";
import { HyperLogLog, UniqueCounter } from "@pds/hyperloglog";
import { encodeHyperLogLog, RedisBloomFilter } from "@pds/redis-compat-encoding";
import { memoryStore } from "@pds/storage";
import { analyticsAnswers } from "./samples/analytics.mjs";
import { cuckooSamples } from "./samples/cuckoo.mjs";
import { frequencySamples } from "./samples/frequency.mjs";
import { interopSamples } from "./samples/interop.mjs";
import { minhashSamples } from "./samples/minhash.mjs";
import { quantilesSamples } from "./samples/quantiles.mjs";
import { ribbonSamples } from "./samples/ribbon.mjs";
import { thetaSamples } from "./samples/theta.mjs";

const items = Array.from(
  { length: 20_000 },
  (_, i) => [`user${i}`, `用户😀${i}`, `${"long/".repeat(20)}${i}\ud800`, i][i % 4],
);
const digest = (bytes) => `${bytes.length}:${murmur64a().hash(bytes)}`;

/** Each takes the items and a hasher, and gives a list of saved bytes and of answers. */
const SAMPLES = [
  cuckooSamples,
  ribbonSamples,
  frequencySamples,
  quantilesSamples,
  minhashSamples,
  thetaSamples,
  interopSamples,
];

function samples(hasher) {
  const all = SAMPLES.flatMap((samplesOf) => samplesOf(items, hasher));
  return all.map((sample) => (sample instanceof Uint8Array ? digest(sample) : sample));
}

function structures(hasher) {
  const [single, batched, lines] = [1, 2, 3].map(() => new HyperLogLog({ hasher }));
  for (const item of items) single.add(item);
  batched.addAll(items);
  lines.addLines(new TextEncoder().encode(items.join("\r\n")));
  const growing = new ScalableBloomFilter({ hasher, initialCapacity: 10 });
  growing.addAll(items);
  const all = [
    single,
    batched,
    lines,
    HyperLogLog.fromJSON(single.toJSON(), { hasher }),
    BloomFilter.from(items, { hasher }),
    growing,
  ];
  return {
    count: single.count(),
    bounds: single.bounds(),
    saved: all.map((structure) => digest(structure.toBytes())),
    samples: samples(hasher),
  };
}

async function jobs() {
  const now = () => Date.UTC(2026, 10, 1, 6);
  const store = memoryStore({ now });
  const visitors = new UniqueCounter({ store, now, per: "hour", timeZone: "America/New_York", flushEvery: Infinity });
  for (const [i, item] of items.entries()) visitors.add("/", item, now() - 1000 * i);
  await visitors.close();
  const history = new SeenHistory({ store, now, window: "30d" });
  await history.record("user", items.slice(0, 500));
  await history.record("account", items.slice(500, 600), { at: now() - 1e9 });
  await history.merge("user", "account");
  await history.unsee("account", items.slice(490, 510));
  const redisBloom = new RedisBloomFilter();
  redisBloom.addEach(items);
  return {
    series: await visitors.series("/"),
    analytics: digest(JSON.stringify(await analyticsAnswers(items, store, now))),
    histories: (await store.read(["seen:user", "seen:account"])).map(digest),
    redis: digest(encodeHyperLogLog(await visitors.sketch("/"))),
    redisBloom: redisBloom.dump().map(({ data }) => digest(data)),
  };
}

export async function results() {
  const xxhash = await xxhash64().then(structures, (error) => error.message);
  return JSON.stringify({ everywhere: { ...structures(murmur64a()), ...(await jobs()) }, xxhash });
}
