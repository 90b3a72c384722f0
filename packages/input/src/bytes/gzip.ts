import { createGunzip } from "node:zlib";
import { InputError } from "../errors";
import type { Chunks } from "./chunks";

/** zlib stops without a word at zeros after a member. That is right only if nothing else follows them. */
export async function* gunzip(chunks: Chunks, name: string): Chunks {
  const stream = createGunzip({ chunkSize: 2 ** 17 });
  async function feed(): Promise<void> {
    let offered = 0;
    for await (const chunk of chunks) {
      const start = offered;
      offered += chunk.length;
      if (stream.bytesWritten === start) await new Promise((resolve) => stream.write(chunk, resolve));
      const unused = chunk.subarray(Math.max(0, stream.bytesWritten - start));
      if (unused.some((byte) => byte !== 0)) {
        throw new InputError(
          `${name}: the gzip data goes on after padding at byte ${stream.bytesWritten + 1}; unpack its parts separately`,
        );
      }
    }
    stream.end();
  }
  const feeding = feed();
  feeding.catch((error: Error) => stream.destroy(error));
  yield* stream;
  await feeding;
}
