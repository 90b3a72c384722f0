// Races RibbonFilter against the other filters of a fixed set, all at an error rate of 1/256, and prints the figures.
import { createRequire } from "node:module";
import { BloomFilter } from "@pds/bloom";
import { murmur64a } from "@pds/hash";
import { RibbonFilter } from "@pds/ribbon";
import { populateBinaryFuse8 } from "binary-fuse-filter";
import { type Figure, inTurns, times } from "../jobs/figure";
import { makeKeys } from "../measuring/keys";
import { formatCount } from "../printing/units";

const { XorFilter }: typeof import("bloom-filters") = createRequire(import.meta.url)("bloom-filters");

const OPTIONS = { errorRate: 1 / 256 };

/** The keys that go into a filter, and as many that do not. */
interface Keys<List> {
  members: List;
  others: List;
}

/** Each contestant has a loop of its own, so that no call site sees two kinds of filter. */
interface Built<List> {
  countHeld(keys: List): number;
  bytes(): number;
}

interface Contestant {
  name: string;
  /** The build, and then the lookups of the members and of the others. */
  works: (() => void)[];
  /** What the latest works showed of its size and its answers. */
  outcome(): string;
}

function contestant<List extends ArrayLike<unknown>>(
  name: string,
  { members, others }: Keys<List>,
  build: (keys: List) => Built<List>,
): Contestant {
  let built: Built<List>;
  let found = 0;
  let mistaken = 0;
  return {
    name,
    works: [
      () => (built = build(members)),
      () => (found = built.countHeld(members)),
      () => (mistaken = built.countHeld(others)),
    ],
    outcome: () =>
      `${(built.bytes() / members.length).toFixed(3)} bytes an item, ${members.length - found} members missed, ` +
      `${((100 * mistaken) / others.length).toFixed(2)}% false positives`,
  };
}

function ribbon(keys: Keys<string[]>): Contestant {
  return contestant("RibbonFilter", keys, (members) => {
    const filter = RibbonFilter.from(members, OPTIONS);
    return {
      countHeld: (asked) => asked.reduce((held, key) => held + +filter.has(key), 0),
      bytes: () => filter.toBytes().length,
    };
  });
}

function bloom(keys: Keys<string[]>): Contestant {
  return contestant("BloomFilter", keys, (members) => {
    const filter = BloomFilter.from(members, OPTIONS);
    return {
      countHeld: (asked) => asked.reduce((held, key) => held + +filter.has(key), 0),
      bytes: () => filter.toBytes().length,
    };
  });
}

/** It takes only integers. It is given them, and the time to hash the keys is not charged to it. */
function binaryFuse(keys: Keys<string[]>): Contestant {
  const hashed = (texts: string[]): bigint[] => texts.map((text) => murmur64a().hash(text));
  const hashes = { members: hashed(keys.members), others: hashed(keys.others) };
  return contestant("binary-fuse-filter, on keys hashed beforehand", hashes, (members) => {
    const [filter, error] = populateBinaryFuse8(members);
    if (error) throw error;
    return {
      countHeld: (asked) => asked.reduce((held, key) => held + +filter.contains(key), 0),
      bytes: () => filter.Fingerprints.length,
    };
  });
}

function xor(keys: Keys<string[]>): Contestant {
  return contestant("the XOR filter of bloom-filters", keys, (members) => {
    const filter = XorFilter.create(members, 8);
    return {
      countHeld: (asked) => asked.reduce((held, key) => held + +filter.has(key), 0),
      bytes: () => filter._filter.length,
    };
  });
}

async function race(count: number, rival: (keys: Keys<string[]>) => Contestant, rounds: number): Promise<Figure[]> {
  const keys = { members: makeKeys("short", count) as string[], others: makeKeys("short", count, count) as string[] };
  const [ours, theirs] = [ribbon(keys), rival(keys)];
  const seconds = await inTurns([...ours.works, ...theirs.works], rounds);
  const title = `RibbonFilter against ${theirs.name}, ${formatCount(count)} items`;
  const timings = ["build", "lookup of a member", "lookup of another item"].map((operation, i) => {
    const [ourTime, theirTime] = [i, i + ours.works.length].map((work) => (seconds[work] * 1e9) / count);
    return {
      name: `${title}, ${operation}`,
      value: `${times(ourTime / theirTime)} its time (${formatCount(ourTime)} against ${formatCount(theirTime)} ns)`,
    };
  });
  return [...timings, { name: `${title}, size and errors`, value: `${ours.outcome()}, against ${theirs.outcome()}` }];
}

const count = Number(process.argv[2]);
const figures = [
  ...(await race(count, bloom, 7)),
  ...(await race(count, binaryFuse, 3)),
  // It takes about 0.1 ms for each build or lookup of an item.
  ...(await race(count / 200, xor, 3)),
];
console.log(JSON.stringify(figures));
