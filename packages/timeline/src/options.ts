import type { Per } from "@pds/calendar";
import type { Hasher } from "@pds/hash";
import type { Clock, Duration, Store } from "@pds/storage";

/** The options that every counter takes. */
export interface CounterOptions {
  /** Where the counts live. Default: a `memoryStore` on the same clock. */
  store?: Store;
  /** What every store key starts with. */
  prefix?: string;
  /** Default: `"day"`. */
  per?: Per;
  /** The IANA zone, or an offset such as `"+08:00"`, whose calendar the periods follow. Default: `"UTC"`. */
  timeZone?: string;
  /**
   * How long after its end a period is kept.
   * The store records it, and then refuses the writes of a counter that is given none. Default: for ever.
   *
   * A counter's first write replaces the recorded value, and so does a `prune()` that shortens it. A longer one does
   * not bring back what has expired, which counts as empty.
   */
  retain?: Duration;
  /** How long what is added waits, unless the program ends first. Infinity leaves writing it to you. Default: `"5s"`. */
  flushEvery?: Duration;
  /** Past this much unflushed memory, what needs a new sketch is dropped and reported. Default: 512 MiB. */
  maxBufferBytes?: number;
  /**
   * Hears of drops and failed background flushes. Without it they are printed, and `flush()` rejects for drops.
   *
   * It hears of the first drop at once, and gets a total at each flush and each `flushEvery`, also while a flush is
   * stuck. What is printed in its place comes at most once a minute for each kind of trouble.
   */
  onError?: (error: Error) => void;
  /** What hashes visitors and items. Default: the sketch's own. Sums and percentiles hash nothing. */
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
