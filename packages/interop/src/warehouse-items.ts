// A warehouse's sketch is of one column, so it takes items of one type.
import { describe, isBytes, refusal } from "@pds/core";
import { nameOfItem } from "./integers";

/** An item of a sketch of strings. A number is refused, since the column's own sketch may be of integers. */
export function stringData(item: unknown, position?: number): string | Uint8Array {
  if (typeof item === "string" || isBytes(item)) return item;
  throw new TypeError(
    `${nameOfItem(position)} must be a string or Uint8Array, as the sketch's type is "string", got ${describe(item)}.`,
  );
}

export function checkType(type: unknown, integerType: string): void {
  if (type !== "string" && type !== integerType)
    throw refusal("type", `"string" or "${integerType}"`, type, ["string"]);
}

/** Unlike our own sketches, these have no default to stand for the union of none. */
export function noSketches(): RangeError {
  return new RangeError("sketches must number at least 1, to give the union its type.");
}
