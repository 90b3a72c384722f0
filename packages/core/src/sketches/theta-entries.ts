/** The theta of a sketch that has left nothing out. */
export const MAX_THETA = 0x7fffffffffffffffn;

/** What a Theta sketch keeps, as it passes between packages. */
export interface ThetaHashes {
  /** The top 63 bits of each item's hash, if they are below `theta`. They ascend, with no repeats. */
  readonly hashes: BigUint64Array;
  /** From 1 to 2^63 − 1, which is that of an exact sketch. */
  readonly theta: bigint;
}
