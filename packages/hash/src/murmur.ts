import { ALGORITHMS, checkCollection } from "@pds/core";
import { hashArray, hashNumbers, inArrays, isNumberArray } from "./batch";
import { Engine } from "./engine";
import { checkSeed, type Hasher, type HashSink, type LineSink } from "./hasher";
import type { Item } from "./item";
import { fastestKernel } from "./kernel";
import { hashLineAt, LINE_FEED } from "./lines";

/** Lines are copied to the kernel in windows small enough to stay in the processor's cache. */
const LINE_WINDOW = 32768;

export class MurmurHasher implements Hasher {
  declare readonly onlyPdsMakesHashers: never;
  readonly algorithm: Hasher["algorithm"] = "murmur64a";
  readonly seed: bigint;
  readonly seedLow: number;
  readonly seedHigh: number;
  readonly engine: Engine;

  constructor(seed: bigint, engine: Engine) {
    this.seed = seed;
    this.seedLow = Number(BigInt.asIntN(32, seed));
    this.seedHigh = Number(BigInt.asIntN(32, seed >> 32n));
    // Hidden from console.log and deep comparisons: it is scratch memory, not part of any structure's value.
    this.engine = engine;
    Object.defineProperty(this, "engine", { enumerable: false });
  }

  hash(item: Item): bigint {
    const [low, high] = this.hashOne(item);
    return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
  }

  toJSON(): ReturnType<Hasher["toJSON"]> {
    return { algorithm: this.algorithm, seed: `${this.seed}` };
  }

  hashOne(item: Item): Int32Array {
    return this.engine.hashItem(item, this.seedLow, this.seedHigh);
  }

  /** As `hashOne`, under another seed than this hasher's. */
  hashWithSeed(item: Item, seedLow: number, seedHigh: number): Int32Array {
    return this.engine.hashItem(item, seedLow, seedHigh);
  }

  hashMany(items: Iterable<Item>, sink: HashSink): void {
    checkCollection("items", items);
    if (Array.isArray(items)) hashArray(this.engine, items, this.seedLow, this.seedHigh, sink);
    else if (isNumberArray(items)) hashNumbers(this.engine, items, this.seedLow, this.seedHigh, sink);
    else inArrays(items, (array) => hashArray(this.engine, array, this.seedLow, this.seedHigh, sink));
  }

  hashLines(bytes: Uint8Array, sink: LineSink): void {
    let offset = 0;
    while (offset < bytes.length) {
      const done = this.hashWindow(bytes, offset, sink);
      // Nothing is done when a single line is longer than the window.
      offset = done > 0 ? offset + done : hashLineAt(this, bytes, offset, sink);
    }
  }

  /** Hashes the lines that end within a window from `offset`, and returns how many bytes they take. */
  private hashWindow(bytes: Uint8Array, offset: number, sink: LineSink): number {
    const { kernel, input, hashes, spans, resume } = this.engine;
    let length = Math.min(LINE_WINDOW, bytes.length - offset);
    input.set(bytes.subarray(offset, offset + length));
    if (offset + length === bytes.length) input[length++] = LINE_FEED;
    let done = 0;
    for (;;) {
      const count = kernel.lines(done, length, this.seedLow, this.seedHigh);
      const reached = resume[0];
      if (count > 0) sink(hashes, count, spans, offset);
      if (reached === done) return done;
      done = reached;
    }
  }
}

/** One engine serves every seed. It is compiled on first use. */
let engine: Engine | undefined;
let defaultHasher: Hasher | undefined;

/** MurmurHash64A. With the default seed it is Redis's hash, and every structure's default hasher. */
export function murmur64a(seed: bigint = ALGORITHMS.murmur64a.defaultSeed): Hasher {
  engine ??= new Engine(fastestKernel());
  if (seed !== ALGORITHMS.murmur64a.defaultSeed) return new MurmurHasher(checkSeed(seed), engine);
  defaultHasher ??= new MurmurHasher(seed, engine);
  return defaultHasher;
}
