import { createRequire } from "node:module";
import { CountMinSketch, TopK } from "@pds/frequency";
import { memoryOfEach } from "../measuring/memory";
import { formatCount } from "../printing/units";
import { type Figure, inTurns, times } from "./figure";
import { asReceived, countExactly, type Events, zipfEvents } from "./frequency-events";

const peer: typeof import("bloom-filters") = createRequire(import.meta.url)("bloom-filters");

const ERROR = 0.001;
/** `bloom-filters` takes its "accuracy" as the chance of failing. This gives it our default's five rows. */
const PEER_ACCURACY = 0.01;
const SEEDS = [1, 2, 3];
const ROUNDS = 5;

interface Sketch<T> {
  addAll(terms: string[]): void;
  merge(other: T): T;
  toBytes(): Uint8Array;
}

function filled<T extends Sketch<T>>(sketch: T, terms: string[]): T {
  sketch.addAll(terms);
  return sketch;
}

/** A sketch of all the terms, and one merged from the saved sketches of their tenths. */
function oneAndTen<T extends Sketch<T>>(make: () => T, open: (bytes: Uint8Array) => T, terms: string[]): T[] {
  const merged = make();
  for (let part = 0; part < 10; part++) {
    const tenth = terms.slice((part * terms.length) / 10, ((part + 1) * terms.length) / 10);
    merged.merge(open(filled(make(), tenth).toBytes()));
  }
  return [filled(make(), terms), merged];
}

/** How many of the listed terms came at least as often as the true 100th. */
function foundOfTop100(listed: string[], { counts }: Events): number {
  const least = Int32Array.from(counts.values()).sort().at(-100) ?? 0;
  return listed.filter((term) => (counts.get(term) ?? 0) >= least).length;
}

function itemsOf(top: TopK): string[] {
  return top.list().map(({ item }) => item);
}

function brokenBounds(top: TopK, { counts }: Events): number {
  let broken = 0;
  for (const [term, count] of counts) {
    const { lower, upper } = top.bounds(term);
    if (count < lower || count > upper) broken++;
  }
  return broken;
}

function topAccuracy(skew: number, streamOf: (seed: number) => Events): Figure {
  const found: number[][] = [[], []];
  let broken = 0;
  for (const seed of SEEDS) {
    const events = streamOf(seed);
    for (const [i, top] of oneAndTen(() => new TopK({ k: 100 }), TopK.fromBytes, events.terms).entries()) {
      found[i].push(foundOfTop100(itemsOf(top), events));
      broken += brokenBounds(top, events);
    }
  }
  return {
    name: `TopK: of the top 100 at Zipf ${skew}, on ${SEEDS.length} seeds`,
    value: `${found[0].join(", ")} by one sketch; ${found[1].join(", ")} by ten merged; ${broken} bounds broken`,
  };
}

async function topSize({ terms, counts }: Events): Promise<Figure> {
  const top = filled(new TopK({ k: 100 }), terms);
  const saved = top.toBytes();
  const withKeys = await memoryOfEach(100, () => TopK.fromBytes(saved));
  // As many Maps as make about 200,000 entries, so that a quick run's stand out from the heap's drift.
  const map = await memoryOfEach(Math.ceil(2e5 / counts.size), () => countExactly(asReceived([...counts.keys()])));
  const [counters, all, bytes, exact] = [top.byteLength, withKeys, saved.length, map].map(formatCount);
  return {
    name: `TopK: bytes at k = 100, against a Map of ${formatCount(counts.size)} terms`,
    value: `${counters}, or ${all} with its keys and objects, and ${bytes} saved, against ${exact}`,
  };
}

function nanoseconds(seconds: number, terms: string[]): string {
  return formatCount((seconds * 1e9) / terms.length);
}

function addOneByOne(sketch: TopK | CountMinSketch, terms: string[]): void {
  for (let i = 0; i < terms.length; i++) sketch.add(terms[i]);
}

/** An engine keeps a string's hash in the string. So a Map is timed on new strings, and on ones that it has met. */
async function topSpeed({ terms, counts }: Events): Promise<Figure[]> {
  const received = asReceived(terms);
  const unhashed = Array.from({ length: ROUNDS + 1 }, () => asReceived(terms));
  const seconds = await inTurns(
    [
      () => countExactly(unhashed.pop() ?? []),
      () => addOneByOne(new TopK({ k: 100 }), received),
      () => filled(new TopK({ k: 100 }), received),
      () => countExactly(terms),
      () => addOneByOne(new TopK({ k: 100 }), terms),
      () => filled(new TopK({ k: 100 }), terms),
    ],
    ROUNDS,
  );
  return ["a new string for each event", "one string for each term, which the engine has hashed"].map((strings, i) => {
    const [map, add, addAll] = seconds.slice(3 * i);
    const [mapTime, addTime, addAllTime] = [map, add, addAll].map((time) => nanoseconds(time, terms));
    return {
      name: `TopK: speed against a Map of ${formatCount(counts.size)} terms, with ${strings}`,
      value: `add ${times(map / add)}, addAll ${times(map / addAll)} (${addTime} and ${addAllTime} against ${mapTime} ns)`,
    };
  });
}

function overcounts(estimate: (term: string) => number, counts: Map<string, number>): number[] {
  return Array.from(counts, ([term, count]) => estimate(term) - count);
}

function mean(values: number[]): number {
  return values.reduce((a, b) => a + b, 0) / values.length;
}

function describeErrors(over: number[], total: number): string {
  const beyond = over.filter((count) => count > ERROR * total).length;
  const under = over.filter((count) => count < 0).length;
  return `mean overcount ${formatCount(mean(over))}, ${beyond} past the bound, ${under} too low`;
}

function countMinAccuracy({ terms, counts }: Events): Figure[] {
  const means: number[] = [];
  const figures = [false, true].flatMap((conservative) => {
    const make = (): CountMinSketch => new CountMinSketch({ conservative });
    const sketches = oneAndTen(make, CountMinSketch.fromBytes, terms);
    const [one, ten] = sketches.map((sketch) => overcounts((term) => sketch.estimate(term), counts));
    means.push(mean(one));
    const weighted = make();
    for (const [term, count] of counts) weighted.add(term, count * 2 ** 32);
    const inUnits = overcounts((term) => weighted.estimate(term) / 2 ** 32, counts);
    const name = `CountMinSketch, ${conservative ? "conservative" : "plain"}: errors on ${formatCount(counts.size)} terms`;
    return [
      { name, value: `one sketch: ${describeErrors(one, terms.length)}; ten: ${describeErrors(ten, terms.length)}` },
      { name: `${name}, weighted in units of 2^32`, value: describeErrors(inUnits, terms.length) },
    ];
  });
  const ratio = (means[1] / means[0]).toFixed(2);
  return [...figures, { name: "CountMinSketch: the conservative mean overcount, as a share of plain", value: ratio }];
}

function savedSizes(ours: Sketch<unknown>, theirs: { saveAsJSON(): unknown }): string {
  return `${formatCount(ours.toBytes().length)} against ${formatCount(JSON.stringify(theirs.saveAsJSON()).length)} bytes saved`;
}

/** On a shorter stream, since the peer takes microseconds for each event. */
async function againstPeer(events: Events): Promise<Figure[]> {
  const { terms, counts } = events;
  const [ourSketch, ourTop] = [filled(new CountMinSketch(), terms), filled(new TopK({ k: 100 }), terms)];
  const theirSketch = peer.CountMinSketch.from(terms, ERROR, PEER_ACCURACY);
  const theirTop = new peer.TopK(100, ERROR, PEER_ACCURACY);
  for (const term of terms) theirTop.add(term);

  const timed = terms.slice(0, terms.length / 10);
  const [sketchTime, theirSketchTime, topTime, theirTopTime] = await inTurns([
    () => addOneByOne(new CountMinSketch(), terms),
    () => peer.CountMinSketch.from(timed, ERROR, PEER_ACCURACY),
    () => addOneByOne(new TopK({ k: 100 }), terms),
    () => {
      const top = new peer.TopK(100, ERROR, PEER_ACCURACY);
      for (const term of timed) top.add(term);
    },
  ]);
  const speed = (ours: number, theirs: number): string =>
    `add ${times(theirs / timed.length / (ours / terms.length))} as fast (${nanoseconds(ours, terms)} against ${nanoseconds(theirs, timed)} ns)`;

  const overcount = (estimate: (term: string) => number): string => mean(overcounts(estimate, counts)).toFixed(1);
  const overcounted = `${overcount((term) => ourSketch.estimate(term))} against ${overcount((term) => theirSketch.count(term))}`;
  const theirList = theirTop.values().map(({ value }) => value);
  const found = `${foundOfTop100(itemsOf(ourTop), events)} against ${foundOfTop100(theirList, events)}`;
  const stream = `on ${formatCount(terms.length)} events at Zipf 0.8`;
  return [
    {
      name: `CountMinSketch against that of bloom-filters, of the same grid, ${stream}`,
      value: `${speed(sketchTime, theirSketchTime)}; mean overcount ${overcounted}; ${savedSizes(ourSketch, theirSketch)}`,
    },
    {
      name: `TopK against that of bloom-filters, ${stream}`,
      value: `${speed(topTime, theirTopTime)}; ${found} of the top 100; ${savedSizes(ourTop, theirTop)}`,
    },
  ];
}

/** The sketches beside an exact Map and `bloom-filters`, in accuracy, size and speed. */
export async function frequencyFigures(scale: number): Promise<Figure[]> {
  // At Zipf 0.8, a million events hold about 200,000 of these 250,000 terms.
  const streamOf = (seed: number, skew: number, length = 1e6): Events =>
    zipfEvents(seed, skew, Math.ceil(length * scale), Math.ceil((length / 4) * scale));
  const events = streamOf(1, 0.8);
  return [
    ...(await topSpeed(events)),
    ...(await againstPeer(streamOf(1, 0.8, 1e5))),
    await topSize(events),
    ...[0.8, 1, 1.2].map((skew) => topAccuracy(skew, (seed) => streamOf(seed, skew))),
    ...countMinAccuracy(streamOf(1, 1)),
  ];
}
