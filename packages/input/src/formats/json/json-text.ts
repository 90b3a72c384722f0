// Passes over JSON as text, for what JSON.parse cannot do. They loop by hand: a regular expression overflows on a long string.
import { type ByteText, toByteText } from "../../text/byte-text";

export const MANY_DIGITS = /\d{16}/;

/** The offset just after the string that opens at `start`. */
function afterString(json: ByteText, start: number): number {
  let at = start + 1;
  while (at < json.length && json[at] !== '"') at += json[at] === "\\" ? 2 : 1;
  return at + 1;
}

export function depthOf(json: ByteText): number {
  let depth = 0;
  let deepest = 0;
  for (let at = 0; at < json.length; at = json[at] === '"' ? afterString(json, at) : at + 1) {
    if (json[at] === "[" || json[at] === "{") deepest = Math.max(deepest, ++depth);
    else if (json[at] === "]" || json[at] === "}") depth--;
  }
  return deepest;
}

/** A valid object's own keys as they are written. JSON.parse puts those like "2026" before the others. */
export function keysInOrder(json: ByteText): ByteText[] {
  const keys = new Set<ByteText>();
  let depth = 0;
  let lastString = 0;
  for (let at = 0; at < json.length; at = json[at] === '"' ? afterString(json, at) : at + 1) {
    if (json[at] === '"') lastString = at;
    else if (json[at] === "{") depth++;
    else if (json[at] === "}") depth--;
    else if (json[at] === ":" && depth === 1) keys.add(JSON.parse(json.slice(lastString, at)));
  }
  return [...keys];
}

/** JSON.parse rounds integers past 2^53, so long numbers are made strings first. */
export function withLongNumbersQuoted(json: ByteText): ByteText {
  const token = /"|-?\d[\d.eE+-]*/g;
  let result = "";
  let copied = 0;
  for (let found = token.exec(json); found; found = token.exec(json)) {
    if (found[0] === '"') {
      token.lastIndex = afterString(json, found.index);
    } else if (MANY_DIGITS.test(found[0])) {
      result += `${json.slice(copied, found.index)}"${found[0]}"`;
      copied = token.lastIndex;
    }
  }
  return result + json.slice(copied);
}

/** An escaped backslash, so that it is passed over; a surrogate pair; or any other escape of a whole character past ASCII. */
const WIDE_ESCAPE =
  /\\\\|\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u(?!00[0-7]|[dD][89a-fA-F])[\da-fA-F]{4}/g;

/** Half of a surrogate pair is left to JSON.parse. In a value it then becomes U+FFFD, as it does in the libraries. */
export function withHalvesAsBytes(value: string): ByteText {
  return value.replace(/[^\0-\xff]/g, toByteText);
}

/** Lines are parsed as bytes, so `\u00e9` becomes the UTF-8 of é, which is how the same text stands unescaped. */
export function withEscapesAsBytes(json: ByteText): ByteText {
  return json.replace(WIDE_ESCAPE, (found) => (found === "\\\\" ? found : toByteText(JSON.parse(`"${found}"`))));
}
