import { decoderWith } from "@pds/input";

/** The key that rows are counted under without --by, and that a top list is kept under. */
export const WHOLE_SITE = "all";

/** A store's keys and items are Unicode. Left to the counter, every stray byte would be U+FFFD, and different names one. */
export const storedName = decoderWith((byte) => `%${byte.toString(16).toUpperCase()}`);
