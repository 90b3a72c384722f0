import { checkString } from "../checks/options";
import { corrupt } from "../errors/errors";

/** Base64 of this many bytes just fits the longest string that V8 allows. */
const MAX_BYTES = 402_653_166;

/** A multiple of 3, so the pieces join without padding, and few enough to pass as arguments. */
const PIECE = 3 * 4096;

/** `instead` is the call that can save so many bytes. */
export function checkFitsString(length: number, instead: string): void {
  if (length > MAX_BYTES) throw new RangeError(`${length} bytes do not fit a string. Use ${instead}.`);
}

export function toBase64(bytes: Uint8Array): string {
  checkFitsString(bytes.length, "toBytes()");
  let text = "";
  for (let at = 0; at < bytes.length; at += PIECE) {
    // Spreading a typed array goes through its iterator, which is several times slower.
    const binary: string = Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + PIECE));
    text += btoa(binary);
  }
  return text;
}

/** Takes what `toJSON()` returned, or that with the quotes that `JSON.stringify` puts around it. */
export function fromBase64(json: string): Uint8Array {
  // atob skips white space within it, and trim takes a file's byte order mark too.
  const text = checkString("json", json).trim().replace(/^"|"$/g, "");
  let binary: string;
  try {
    binary = atob(text);
  } catch {
    throw corrupt("Cannot read the data: it is not the base64 text that toJSON() returns.");
  }
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}
