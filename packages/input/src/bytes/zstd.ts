import { InputError } from "../errors";
import type { Chunks } from "./chunks";

/** On damaged data the decoder stands still, and does not throw. Only a run of empty frames gives nothing for long. */
const MOST_IDLE_STEPS = 500;

/** The decoder is the reference one, in WebAssembly, and so verifies checksums. */
export async function* unzstd(chunks: Chunks, name: string): Chunks {
  const { ZSTDDecoder } = await import("zstddec/stream");
  const decoder = new ZSTDDecoder();
  await decoder.init();
  // It cannot wait for input, but takes at most one chunk in a step. So one is always kept ready.
  const ready: Buffer[] = [];
  function* input(): Iterable<Buffer> {
    for (let chunk = ready.pop(); chunk; chunk = ready.pop()) yield chunk;
  }
  const steps = decoder.decodeStreaming(input());
  const damaged = new InputError(`${name}: the zstd data is damaged or cut short, or needs a window of over 128 MiB`);

  function* decodeWhile(isWanted: () => boolean): Iterable<Buffer> {
    for (let idle = 0; isWanted(); ) {
      let step: IteratorResult<Uint8Array>;
      try {
        step = steps.next();
      } catch {
        throw damaged;
      }
      if (step.done) return;
      const { buffer, byteOffset, length } = step.value;
      idle = length > 0 ? 0 : idle + 1;
      if (idle > MOST_IDLE_STEPS) throw damaged;
      if (length > 0) yield Buffer.from(buffer, byteOffset, length);
    }
  }
  for await (const chunk of chunks) {
    ready.push(chunk);
    yield* decodeWhile(() => ready.length > 0);
  }
  yield* decodeWhile(() => true);
}
