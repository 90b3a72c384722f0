/** Whether a load's `take` is running at this moment. Only that load's counters may then be added to. */
export interface RowInHand {
  isBeingTaken: boolean;
}

/** Each package has its own copy of this file, and one load may have counters of several. */
const ROW_IN_HAND: unique symbol = /* @__PURE__ */ Symbol.for("@pds/timeline row in hand");

export function rowInHand(): RowInHand {
  const shared = globalThis as { [ROW_IN_HAND]?: RowInHand };
  shared[ROW_IN_HAND] ??= { isBeingTaken: false };
  return shared[ROW_IN_HAND];
}
