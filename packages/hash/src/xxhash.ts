import { ALGORITHMS, checkCollection } from "@pds/core";
import type { XXHashAPI } from "xxhash-wasm";
import { inArrays, TEXTS_PER_BATCH } from "./batch";
import { checkSeed, type Hasher } from "./hasher";
import { type Item, normalizeItem } from "./item";
import { hashLineAt } from "./lines";

let loading: Promise<XXHashAPI> | undefined;

/** Imported on demand, so that programs and bundles that never ask for XXH64 do not carry it. */
async function load(): Promise<XXHashAPI> {
  try {
    const { default: instantiate } = await import("xxhash-wasm");
    return await instantiate();
  } catch (cause) {
    throw new Error("xxhash64 needs WebAssembly, which did not load here. murmur64a() works without it.", { cause });
  }
}

/** XXH64, by xxhash-wasm, for long items such as article bodies. It needs WebAssembly, and Redis cannot use its sketches. */
export async function xxhash64(seed: bigint = ALGORITHMS.xxhash64.defaultSeed): Promise<Hasher> {
  checkSeed(seed);
  loading ??= load();
  const { h64, h64Raw } = await loading;
  const whole = new BigUint64Array(1);
  const halves = new Int32Array(whole.buffer);
  const batch = new BigUint64Array(TEXTS_PER_BATCH);
  const batchHalves = new Int32Array(batch.buffer);

  function hash(item: Item): bigint {
    const data = normalizeItem(item);
    return typeof data === "string" ? h64(data, seed) : h64Raw(data, seed);
  }

  const members: Omit<Hasher, "onlyPdsMakesHashers"> = {
    algorithm: "xxhash64",
    seed,
    hash,
    toJSON: () => ({ algorithm: "xxhash64", seed: `${seed}` }),
    hashOne(item) {
      whole[0] = hash(item);
      return halves;
    },
    hashMany(items, sink) {
      checkCollection("items", items);
      inArrays(items, (array) => {
        for (let i = 0; i < array.length; i++) batch[i] = hash(array[i] as Item);
        sink(batchHalves, array.length);
      });
    },
    hashLines(bytes, sink) {
      let start = 0;
      while (start < bytes.length) start = hashLineAt(hasher, bytes, start, sink);
    },
  };
  const hasher = members as Hasher;
  return hasher;
}
