import { describe, isBytes, refusal } from "@pds/core";
import { intBytes, longBytes, nameOfItem } from "../integers";
import { type ItemData, javaText } from "../java-items";

/**
 * Which of Guava's `Funnels` turns an item into bytes: `stringFunnel(UTF_8)`, `longFunnel()`, `integerFunnel()`,
 * `byteArrayFunnel()` or `unencodedCharsFunnel()`.
 *
 * For a funnel of your own, use `"bytes"` and pass the bytes that it puts. Guava puts integers little-endian.
 */
export type Funnel = "string" | "long" | "integer" | "bytes" | "chars";

/** Gives what to hash, or throws. `position` is the item's place in a batch. */
export type Feed = (item: unknown, position?: number) => ItemData;

/** Text up to this long is copied to an array that is kept, since allocating one costs more than hashing it. */
const MAX_KEPT_LENGTH = 256;

/** One array for each length, each made on first use. */
const keptChars: Uint8Array[] = [];

function wrongType(item: unknown, type: string, funnel: Funnel, position?: number): TypeError {
  return new TypeError(`${nameOfItem(position)} must be a ${type} for the funnel "${funnel}", got ${describe(item)}.`);
}

function feedString(item: unknown, position?: number): ItemData {
  if (typeof item !== "string") throw wrongType(item, "string", "string", position);
  return javaText(item);
}

function feedBytes(item: unknown, position?: number): ItemData {
  if (!isBytes(item)) throw wrongType(item, "Uint8Array", "bytes", position);
  return item;
}

/** UTF-16, little-endian, with lone surrogates as they are. */
function feedChars(item: unknown, position?: number): ItemData {
  if (typeof item !== "string") throw wrongType(item, "string", "chars", position);
  const { length } = item;
  const bytes = keptChars[length] ?? new Uint8Array(2 * length);
  if (length <= MAX_KEPT_LENGTH) keptChars[length] = bytes;
  for (let i = 0; i < length; i++) {
    const unit = item.charCodeAt(i);
    bytes[2 * i] = unit;
    bytes[2 * i + 1] = unit >> 8;
  }
  return bytes;
}

const FEEDS: Record<Funnel, Feed> = {
  string: feedString,
  long: longBytes,
  integer: intBytes,
  bytes: feedBytes,
  chars: feedChars,
};

export function feedOf(funnel: unknown): Feed {
  if (typeof funnel === "string" && Object.hasOwn(FEEDS, funnel)) return FEEDS[funnel as Funnel];
  const accepts = '"string", "long", "integer", "bytes" or "chars", as on the Java side (Guava does not store it)';
  throw refusal("funnel", accepts, funnel, ["string"]);
}
