import { type ByteText, decode, STRAY_BYTE_BASE } from "@pds/input";

/** The key that rows are counted under without --by, and that a top list is kept under. */
export const WHOLE_SITE = "all";

/** What `decode` makes of a byte that is not UTF-8. */
const STRAY_BYTE = /[\u{dc80}-\u{dcff}]/gu;

/** A store's keys and items are Unicode. Left to the counter, every stray byte would be U+FFFD, and different names one. */
export function storedName(name: ByteText): string {
  return decode(name).replace(
    STRAY_BYTE,
    (stray) => `%${(stray.charCodeAt(0) - STRAY_BYTE_BASE).toString(16).toUpperCase()}`,
  );
}
