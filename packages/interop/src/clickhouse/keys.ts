// An item's key is its hash, as uniqCombined64 takes it.
import { describe } from "@pds/core";
import { cityHash64 } from "../city/city-hash";
import { foldDown, times, type Word, word } from "../city/words";
import { nameOfItem } from "../integers";
import { stringData } from "../warehouse-items";

// Of MurmurHash3's last step.
const FIRST_MULTIPLIER = /* @__PURE__ */ word(0xff51afd7, 0xed558ccd);
const SECOND_MULTIPLIER = /* @__PURE__ */ word(0xc4ceb9fe, 0x1a85ec53);

export function stringKey(item: unknown, position?: number): Word {
  return cityHash64(stringData(item, position));
}

/** Every integer type is widened to 64 bits, so both Int64's range and UInt64's are taken. */
function widened(item: unknown, position?: number): Word {
  if (typeof item === "number" && Number.isSafeInteger(item)) return word(Math.floor(item / 2 ** 32), item);
  if (typeof item === "bigint" && item >= -0x8000000000000000n && item <= 0xffffffffffffffffn) {
    return word(Number(item >> 32n), Number(item & 0xffffffffn));
  }
  const message = `${nameOfItem(position)} must be an Int64 or UInt64, as a number below 2^53 or a bigint, got ${describe(item)}.`;
  throw typeof item === "number" || typeof item === "bigint" ? new RangeError(message) : new TypeError(message);
}

export function integerKey(item: unknown, position?: number): Word {
  const once = times(foldDown(widened(item, position), 33), FIRST_MULTIPLIER);
  return foldDown(times(foldDown(once, 33), SECOND_MULTIPLIER), 33);
}
