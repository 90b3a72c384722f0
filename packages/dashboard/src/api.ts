// The JSON that the handler sends and the page reads. README.md documents it.
import type { Per } from "@pds/calendar";

export type { Per };

export type Kind = "visitors" | "sums" | "quantiles" | "top" | "audiences";

/** By name: `count`, or `sum`, or `count`, `p50`, `p95` and `p99`. A percentile of no values is null. */
export type Figures = Record<string, number | null>;

/** All that a store has under one prefix in one zone. */
export interface ListedCounter {
  prefix: string;
  kind: Kind;
  timeZone: string;
  /** The lengths of period that it can be asked by, from the shortest. */
  pers: Per[];
}

export interface CountersAnswer {
  counters: ListedCounter[];
}

/** The labels of the first and last stored periods of a stretch. */
export interface Ends {
  from: string;
  to: string;
}

export interface RangeAnswer extends Ends {
  per: Per;
  /** The lengths of period that this range can be asked by. */
  pers: Per[];
  timeZone: string;
  /** What the zone's clocks read in its first and last minutes, such as `2026-10-08T00:00`. */
  start: string;
  end: string;
  /** Such as `90d`. Null is for ever. */
  retain: string | null;
  /** What made it start later than was asked, if anything did. */
  cutBy: "retain" | "limit" | null;
  /** Whether it reaches the present. */
  isOpen: boolean;
  /** Whether `data=actives` can be asked of it. */
  hasActives: boolean;
}

/** What every answer with figures has. */
export interface Answer extends Ends {
  /** The names of the figures that are estimates. */
  estimates: string[];
  /** When the oldest of them was read from the store, as an ISO timestamp. */
  readAt: string;
}

export interface TotalAnswer extends Answer {
  total: Figures;
  /** As many periods again, just before. Null if they are no longer all kept. */
  before: (Ends & { total: Figures }) | null;
}

export interface RowsAnswer<Row> extends Answer {
  /** The rows' fields, in the order of the CSV. */
  columns: string[];
  rows: Row[];
}

export type Cell = string | number | null;

export type SeriesAnswer = RowsAnswer<{ period: string } & Record<string, Cell>>;

/** Each row has a `key` or an `item`, its `name` as it is shown, and its figures. */
export interface RankingAnswer extends RowsAnswer<{ name: string } & Record<string, Cell>> {
  /** How many rows there are before the limit. It stops at 100,000. */
  matches: number;
}

export interface ErrorAnswer {
  error: string;
}
