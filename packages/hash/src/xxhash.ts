import { checkBytes, checkCollection } from "@pds/checks";
import type { XXHashAPI } from "xxhash-wasm";
import { checkSeed, type Hasher } from "./hasher";
import { type Item, normalizeItem } from "./item";
import { BATCH_SIZE } from "./layout";
import { hashLineAt } from "./lines";

let loading: Promise<XXHashAPI> | undefined;

/** Imported on demand, so that programs and bundles that never ask for XXH64 do not carry it. */
async function load(): Promise<XXHashAPI> {
  try {
    return await (await import("xxhash-wasm")).default();
  } catch (cause) {
    throw new Error("xxhash64 needs WebAssembly, which did not load here. murmur64a() works without it.", { cause });
  }
}

/** XXH64, by xxhash-wasm, for long items such as article bodies. It needs WebAssembly, and Redis cannot use its sketches. */
export async function xxhash64(seed = 0n): Promise<Hasher> {
  checkSeed(seed);
  loading ??= load();
  const { h64, h64Raw } = await loading;
  const whole = new BigUint64Array(1);
  const halves = new Int32Array(whole.buffer);

  function hash(item: Item, position?: number): bigint {
    const data = normalizeItem(item, position);
    return typeof data === "string" ? h64(data, seed) : h64Raw(data, seed);
  }

  const hasher: Hasher = {
    algorithm: "xxhash64",
    seed,
    hash: (item) => hash(item),
    hashOne(item) {
      whole[0] = hash(item);
      return halves;
    },
    hashMany(items, sink) {
      checkCollection("items", items);
      // Each call has its own batch, because the caller's iterator may itself hash.
      const batch = new BigUint64Array(
        Array.isArray(items) && items.length < BATCH_SIZE ? items.length + 1 : BATCH_SIZE,
      );
      let count = 0;
      let position = 0;
      const flush = (): void => {
        const ready = count;
        count = 0;
        if (ready > 0) sink(new Int32Array(batch.buffer), ready);
      };
      try {
        for (const item of items) {
          batch[count] = hash(item, position++);
          if (++count === batch.length) flush();
        }
      } finally {
        flush();
      }
    },
    hashLines(bytes, sink) {
      checkBytes("bytes", bytes);
      for (let start = 0; start < bytes.length; ) start = hashLineAt(hasher, bytes, start, sink);
    },
  };
  return hasher;
}
