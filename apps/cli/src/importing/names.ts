import { decoderWith } from "@pds/input";

/** The key that rows are counted under without --by, and that a top list is kept under. */
export const WHOLE_SITE = "all";

/** A store's keys and items are Unicode. Left to the counter, every stray byte would be U+FFFD, and different names one. */
export const storedName = decoderWith((byte) => `%${byte.toString(16).toUpperCase()}`);

/** What stands for --source in a store where none is given. */
export const UNNAMED_SOURCE = "import";
