import { isUtf8 } from "node:buffer";
import { decode, PASS_ENCODING, quoted, type RowBatch } from "@pds/input";

/**
 * A filter is made from one file and asked about another, and the same text in two encodings is two keys.
 * So a file's first key that is not UTF-8 is warned of, unless the filter is known to hold it.
 */
export function warnOfStrayBytes({ keys, lines, source }: RowBatch, isHeld?: Uint8Array): void {
  if (source.hasWarned("stray bytes") || isUtf8(keys.bytes.subarray(0, keys.length))) return;
  for (let row = 0; row < keys.count; row++) {
    if (isHeld?.[row] || isUtf8(keys.at(row))) continue;
    const doubt = `${quoted(decode(keys.textAt(row)))} is not UTF-8, so it matches only text in its own encoding`;
    source.warn("stray bytes", lines[row], `${doubt}. To match any, ${PASS_ENCODING}`);
    return;
  }
}
