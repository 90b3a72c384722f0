// The memory of assembly/plain-rows.ts. AssemblyScript compiles this file too, so it holds only untyped constants.

/** The text starts at 0, and is followed by room to read a whole vector. */
export const TEXT_SIZE = 131072;
/** An offset for each cell, of which there is at most one a byte. */
export const CELL_ENDS = 131136;
export const PAGES = 11;
