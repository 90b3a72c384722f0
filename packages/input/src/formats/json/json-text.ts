// The text of a JSON value. JSON.parse is given one character for each byte, so any encoding comes out as it went in.
import { type ByteText, toByteText } from "../../text/byte-text";

const MANY_DIGITS = /\d{16}/;

/** An escaped backslash, so that it is passed over; a surrogate pair; or any other escape of a whole character past ASCII. */
const WIDE_ESCAPE =
  /\\\\|\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u(?!00[0-7]|[dD][89a-fA-F])[\da-fA-F]{4}/g;

/** `\u00e9` becomes the UTF-8 of é, which is how the same text stands unescaped. */
function parse(json: ByteText): unknown {
  return JSON.parse(
    json.replace(WIDE_ESCAPE, (found) => (found === "\\\\" ? found : toByteText(JSON.parse(`"${found}"`)))),
  );
}

/** JSON.parse rounds integers past 2^53, so long numbers are made strings first. */
function withLongNumbersQuoted(json: ByteText): ByteText {
  let isInString = false;
  return json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') isInString = !isInString;
    return !isInString && MANY_DIGITS.test(token) ? `"${token}"` : token;
  });
}

/** A string from between its quotes. Half of a surrogate pair becomes U+FFFD, as it does in the libraries. */
export function unescaped(json: ByteText): ByteText {
  return json.includes("\\") ? `${parse(`"${json}"`)}`.replace(/[^\0-\xff]/g, toByteText) : json;
}

/** One spelling for any value but a string, so that 1.50 is 1.5. Empty for null. */
export function canonical(json: ByteText): ByteText {
  const value = parse(MANY_DIGITS.test(json) ? withLongNumbersQuoted(json) : json) ?? "";
  return typeof value === "object" ? JSON.stringify(value) : `${value}`;
}
