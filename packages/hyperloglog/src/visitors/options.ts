import type { Per } from "@pds/calendar";
import type { Hasher } from "@pds/hash";
import type { Clock, Duration, Store } from "@pds/storage";

/** Options for a `UniqueCounter`. */
export interface UniqueCounterOptions {
  /** Where the counts live. Default: a `memoryStore` on the same clock. */
  store?: Store;
  /** What every store key starts with. Default: `"uv"`. */
  prefix?: string;
  /** Default: `"day"`. */
  per?: Per;
  /** The IANA zone, or an offset such as `"+08:00"`, whose calendar the periods follow. Default: `"UTC"`. */
  timeZone?: string;
  /**
   * How long after its end a period is kept.
   * The store records it, and then refuses the writes of a counter that is given none. Default: for ever.
   */
  retain?: Duration;
  /** How long visits wait, unless the program ends first. Infinity leaves writing them to you. Default: `"5s"`. */
  flushEvery?: Duration;
  /** Past this much unflushed memory, visits that need a new sketch are dropped and reported. Default: 512 MiB. */
  maxBufferBytes?: number;
  /** Hears of dropped visits and failed background flushes. Without it they are printed, and `flush()` rejects for drops. */
  onError?: (error: Error) => void;
  /** Default: `murmur64a()`, with which the keys on Redis are ones that PFCOUNT reads. */
  hasher?: Hasher;
  /** Default: `Date.now`. */
  now?: Clock;
}

export const OPTION_NAMES = [
  "store",
  "prefix",
  "per",
  "timeZone",
  "retain",
  "flushEvery",
  "maxBufferBytes",
  "onError",
  "hasher",
  "now",
];
