import { close, fstatSync, open, read } from "node:fs";
import { promisify } from "node:util";

/** A stream of bytes. Each chunk is valid only until the next is asked for, which keeps memory flat. */
export type Chunks = AsyncIterable<Buffer>;

const CHUNK_BYTES = 2 ** 20;

async function readInto(descriptor: number, buffer: Buffer): Promise<Buffer> {
  const { bytesRead } = await promisify(read)(descriptor, buffer, 0, buffer.length, null);
  return buffer.subarray(0, bytesRead);
}

/** The next chunk is read while this one is in use. Not for a pipe: a read that waits on one keeps the process alive. */
async function* readAhead(descriptor: number): Chunks {
  const buffers = [Buffer.allocUnsafeSlow(CHUNK_BYTES), Buffer.allocUnsafeSlow(CHUNK_BYTES)];
  let next = readInto(descriptor, buffers[0]);
  // A failure is thrown when its chunk is asked for, and not before.
  let settled: Promise<unknown> = Promise.allSettled([next]);
  try {
    for (let chunk = await next; chunk.length > 0; chunk = await next) {
      next = readInto(descriptor, buffers.reverse()[0]);
      settled = Promise.allSettled([next]);
      yield chunk;
    }
  } finally {
    await settled;
  }
}

async function* readOnDemand(descriptor: number): Chunks {
  const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  for (;;) {
    const chunk = await readInto(descriptor, buffer);
    if (chunk.length === 0) return;
    yield chunk;
  }
}

/** The bytes of a file, or of standard input for "-". */
export async function* readBytes(path: string): Chunks {
  const descriptor = path === "-" ? 0 : await promisify(open)(path, "r");
  try {
    const isLarge = fstatSync(descriptor).size > CHUNK_BYTES;
    yield* isLarge ? readAhead(descriptor) : readOnDemand(descriptor);
  } catch (error) {
    // A non-blocking pipe has to be read as a stream, and on Windows a pipe's end is an error.
    const { code } = error as NodeJS.ErrnoException;
    if (path === "-" && code === "EAGAIN") yield* process.stdin;
    else if (code !== "EOF") throw error;
  } finally {
    if (path !== "-") await promisify(close)(descriptor);
  }
}

/** Reads until `isEnough` or the end. Returns that start, and the whole stream again. */
export async function peek(chunks: Chunks, isEnough: (head: Buffer) => boolean): Promise<[Buffer, Chunks]> {
  const iterator = chunks[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (!isEnough(head)) {
    const { done, value } = await iterator.next();
    if (done) break;
    head = Buffer.concat([head, value]);
  }
  async function* replay(): Chunks {
    try {
      if (head.length > 0) yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [head, replay()];
}
