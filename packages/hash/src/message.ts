// For hashes that are computed outside the kernel: they borrow the engine's quick way from text to bytes.
import { toUtf8, viewOf } from "@pds/core";
// By the package's name: CommonJS entries share no code, so a relative import would give /internal a second engine.
import { murmur64a } from "@pds/hash";
import { type Engine, MAX_TEXT_LENGTH } from "./engine";
import { RESULT } from "./layout";
import type { MurmurHasher } from "./murmur";

/** The bytes to hash: the first `length` of `view`. */
export interface Message {
  readonly view: DataView;
  length: number;
}

interface Input extends Message {
  readonly engine: Engine;
}

/** For so few bytes, such as an integer's, a loop is quicker than `set`. */
const MOST_COPIED_BYTES = 8;

let input: Input | undefined;

function theInput(): Input {
  if (!input) {
    const { engine } = murmur64a() as MurmurHasher;
    input = { view: viewOf(engine.input), length: 0, engine };
  }
  return input;
}

/** Text as UTF-8, or bytes, in memory that the next hash may overwrite. Making a DataView costs more than a short hash. */
export function messageFor(data: string | Uint8Array): Message {
  if (data.length > MAX_TEXT_LENGTH) {
    const bytes = typeof data === "string" ? toUtf8(data) : data;
    return { view: viewOf(bytes), length: bytes.length };
  }
  const message = theInput();
  const { engine } = message;
  message.length = data.length;
  if (typeof data === "string") message.length = engine.writeText(data);
  else if (data.length > MOST_COPIED_BYTES) engine.input.set(data);
  else for (let i = 0; i < data.length; i++) engine.input[i] = data[i];
  return message;
}

/** MurmurHash64A of the latest message, which was no longer than MAX_TEXT_LENGTH. The next hash overwrites its halves. */
export function murmurOfMessage(seedLow: number, seedHigh: number): Int32Array {
  const { engine, length } = theInput();
  engine.kernel.hash(0, length, RESULT, seedLow, seedHigh);
  return engine.result;
}
