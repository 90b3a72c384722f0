import { checkBytes, checkCollection, describe } from "@pds/checks";
import { hashArray, inArrays } from "./batch";
import { Engine } from "./engine";
import { checkSeed, type Hasher, type HashSink, joinHalves, type LineSink } from "./hasher";
import type { Item } from "./item";
import { fastestKernel } from "./kernel";
import { hashLineAt, LINE_FEED } from "./lines";

const REDIS_SEED = 0xadc83b19n;

/** Lines are copied to the kernel in windows small enough to stay in the processor's cache. */
const LINE_WINDOW = 32768;

export class MurmurHasher implements Hasher {
  readonly algorithm = "murmur64a";
  readonly seed: bigint;
  private readonly seedLow: number;
  private readonly seedHigh: number;
  private readonly engine: Engine;

  constructor(seed: bigint, engine: Engine) {
    this.seed = seed;
    this.seedLow = Number(BigInt.asIntN(32, seed));
    this.seedHigh = Number(BigInt.asIntN(32, seed >> 32n));
    // Hidden from console.log and deep comparisons: it is scratch memory, not part of any structure's value.
    this.engine = engine;
    Object.defineProperty(this, "engine", { enumerable: false });
  }

  hash(item: Item): bigint {
    return joinHalves(this.hashOne(item));
  }

  hashOne(item: Item): Int32Array {
    return this.engine.hashItem(item, this.seedLow, this.seedHigh);
  }

  hashMany(items: Iterable<Item>, sink: HashSink): void {
    checkCollection("items", items);
    if (Array.isArray(items)) hashArray(this.engine, items, this.seedLow, this.seedHigh, sink);
    else inArrays(items, (array) => hashArray(this.engine, array, this.seedLow, this.seedHigh, sink));
  }

  hashLines(bytes: Uint8Array, sink: LineSink): void {
    checkBytes("bytes", bytes);
    const { kernel, input, hashes, spans, resume } = this.engine;
    for (let offset = 0; offset < bytes.length; ) {
      let length = Math.min(LINE_WINDOW, bytes.length - offset);
      input.set(bytes.subarray(offset, offset + length));
      if (offset + length === bytes.length) input[length++] = LINE_FEED;
      let done = 0;
      for (let from = -1; done > from; done = resume[0]) {
        from = done;
        const count = kernel.lines(from, length, this.seedLow, this.seedHigh);
        if (count > 0) sink(hashes, count, spans, offset);
      }
      offset = done > 0 ? offset + done : hashLineAt(this, bytes, offset, sink);
    }
  }
}

let engine: Engine | undefined;
let redisHasher: Hasher | undefined;

/** The engine that all seeds share, compiled on first use. */
export function sharedEngine(): Engine {
  engine ??= new Engine(fastestKernel());
  return engine;
}

function defaultHasher(): Hasher {
  redisHasher ??= new MurmurHasher(REDIS_SEED, sharedEngine());
  return redisHasher;
}

/** MurmurHash64A. With the default seed it is Redis's hash, and every structure's default hasher. */
export function murmur64a(seed: bigint = REDIS_SEED): Hasher {
  return seed === REDIS_SEED ? defaultHasher() : new MurmurHasher(checkSeed(seed), sharedEngine());
}

/** Checks a `hasher` option by its shape, and supplies the default. */
export function resolveHasher(hasher: Hasher | undefined): Hasher {
  if (hasher === undefined) return defaultHasher();
  if (typeof hasher?.hashOne === "function") return hasher;
  throw new TypeError(`hasher must come from murmur64a() or await xxhash64(), got ${describe(hasher)}.`);
}
