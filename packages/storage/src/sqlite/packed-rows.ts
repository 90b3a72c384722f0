/*
 * A scan's rows as one text. A driver spends some microseconds on each row and each BLOB that it returns, several times
 * what SQLite does. It is hexadecimal, which no encoding of the database changes:
 *
 *   KEY,VALUE,KEY,VALUE...      a value that is not sent is empty
 */
import { fromUtf8 } from "@pds/core";

/** Longer keys are left out, so that the text cannot outgrow SQLite's limit. */
export const LONGEST_PACKED_KEY = 1000;

/** Its parameter is the size of the largest value to send. */
export const PACKED_ROWS = `group_concat(CASE WHEN length(key) <= ${LONGEST_PACKED_KEY}
  THEN hex(key) || ',' || CASE WHEN length(value) <= ? THEN hex(value) ELSE '' END END)`;

/** Of 0 to 9 or A to F. */
function digitOf(code: number): number {
  return (code & 15) + 9 * (code >> 6);
}

/** The values are views of one buffer. */
export function unpackRows(packed: string): { keys: string[]; values: (Uint8Array | undefined)[] } {
  const keys: string[] = [];
  const values: (Uint8Array | undefined)[] = [];
  const bytes = new Uint8Array(packed.length >> 1);
  let at = 0;
  let end = 0;
  function nextField(): Uint8Array {
    const start = end;
    const comma = packed.indexOf(",", at);
    for (const stop = comma < 0 ? packed.length : comma; at < stop; at += 2) {
      bytes[end++] = (digitOf(packed.charCodeAt(at)) << 4) | digitOf(packed.charCodeAt(at + 1));
    }
    at++;
    return bytes.subarray(start, end);
  }
  while (at < packed.length) {
    keys.push(fromUtf8(nextField()));
    const value = nextField();
    values.push(value.length > 0 ? value : undefined);
  }
  return { keys, values };
}
