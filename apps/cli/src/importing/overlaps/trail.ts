import { DAY, MINUTE } from "@pds/calendar";
import type { Row } from "../rows";

/** The lengths of the runs of rows that a mark has a hash of. */
export const SHORT_RUN = 8;
export const LONG_RUN = 32;

/** What is stored of one row of a source. All but the position are signed 32-bit numbers. */
export type Mark = readonly [position: number, hash: number, sum: number, shortRun: number, longRun: number];

const FACTOR = 0x9e3779b1;

function powerOf(exponent: number): number {
  return exponent === 0 ? 1 : Math.imul(powerOf(exponent - 1), FACTOR);
}

const SHORT_POWER = powerOf(SHORT_RUN);
const LONG_POWER = powerOf(LONG_RUN);

/** Where each of a row's numbers is. The sum and the polynomial are of all hashes up to the row's own. */
const HASH = 0;
const GIST = 1;
const SUM = 2;
const POLYNOMIAL = 3;
const DAY_NUMBER = 4;
const WIDTH = 5;

export function dayOf(time: number): number {
  return Math.floor(time / DAY);
}

/** The hashes of a source's latest rows, by their positions in it. */
export class Trail {
  start = 0;
  end = 0;
  /** True once a row's time is finer than a minute. Unrelated files seldom share such rows. */
  hasSeconds = false;
  private numbers = new Int32Array(0);
  private sum = 0;
  private polynomial = 0;

  push(rows: readonly Row[]): void {
    let index = this.end - this.start;
    if (WIDTH * (index + rows.length) > this.numbers.length) this.grow(2 * (index + rows.length));
    const { numbers } = this;
    let { sum, polynomial } = this;
    for (let row = 0; row < rows.length; row++, index++) {
      const { hash, gist, time } = rows[row];
      this.hasSeconds ||= time % MINUTE !== 0;
      sum = (sum + hash) | 0;
      polynomial = (Math.imul(polynomial, FACTOR) + hash) | 0;
      numbers[WIDTH * index + HASH] = hash;
      numbers[WIDTH * index + GIST] = gist;
      numbers[WIDTH * index + SUM] = sum;
      numbers[WIDTH * index + POLYNOMIAL] = polynomial;
      numbers[WIDTH * index + DAY_NUMBER] = dayOf(time);
    }
    this.sum = sum;
    this.polynomial = polynomial;
    this.end += rows.length;
  }

  /** Keeps only what the marks of the rows from `position` on need. */
  advanceTo(position: number): void {
    const dropped = Math.max(0, position - LONG_RUN - 1 - this.start);
    const count = this.end - this.start;
    this.numbers.copyWithin(0, WIDTH * dropped, WIDTH * count);
    this.start += dropped;
  }

  dayAt(position: number): number {
    return this.at(position, DAY_NUMBER);
  }

  days(): Set<number> {
    const { numbers } = this;
    const days = new Set<number>();
    for (let at = DAY_NUMBER; at < WIDTH * (this.end - this.start); at += WIDTH) {
      if (at < WIDTH || numbers[at] !== numbers[at - WIDTH]) days.add(numbers[at]);
    }
    return days;
  }

  hashAt(position: number): number {
    return this.at(position, HASH);
  }

  gistAt(position: number): number {
    return this.at(position, GIST);
  }

  sumAt(position: number): number {
    return this.at(position, SUM);
  }

  shortRunAt(position: number): number {
    return this.runAt(position, SHORT_RUN, SHORT_POWER);
  }

  longRunAt(position: number): number {
    return this.runAt(position, LONG_RUN, LONG_POWER);
  }

  markAt(position: number): Mark {
    return [position, this.hashAt(position), this.sumAt(position), this.shortRunAt(position), this.longRunAt(position)];
  }

  /** How many different rows, and different gists, the run that ends at `position` has. */
  varietyAt(position: number, length: number): { rows: number; gists: number } {
    const count = (field: number): number =>
      new Set(Array.from({ length }, (_, i) => this.at(position - i, field))).size;
    return { rows: count(HASH), gists: count(GIST) };
  }

  private runAt(position: number, length: number, power: number): number {
    return (this.at(position, POLYNOMIAL) - Math.imul(this.at(position - length, POLYNOMIAL), power)) | 0;
  }

  private at(position: number, field: number): number {
    return position < 0 ? 0 : this.numbers[WIDTH * (position - this.start) + field];
  }

  private grow(rows: number): void {
    const { numbers } = this;
    this.numbers = new Int32Array(WIDTH * rows);
    this.numbers.set(numbers);
  }
}
