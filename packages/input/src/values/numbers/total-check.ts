/** Of fewer numbers, the next is too often their sum by chance, as in 1, 2, 3. */
const FEWEST_SUMMED = 3;

/** Rows such as the average, the least and the most may follow the total. */
const MOST_AFTER_TOTAL = 4;

/** Far more than adding doubles loses, and far less than a cent. */
const TOLERANCE = 1e-11;

export interface Total {
  value: number;
  line: number;
  /** Where the numbers that it sums are. */
  side: "before" | "after";
}

function isSum(value: number, sum: number, summed: number): boolean {
  return summed >= FEWEST_SUMMED && Math.abs(value - sum) < TOLERANCE * Math.abs(value);
}

/** Finds a spreadsheet's row of totals by its value, since its label may be in any language, or missing. */
export class TotalCheck {
  private sum = 0;
  /** How many numbers were not 0. */
  private summed = 0;
  private first: Total = { value: 0, line: Infinity, side: "after" };
  private latest: Total | undefined;
  private afterLatest = 0;

  /** A number that waited for the decimal mark comes later than its line. */
  add(value: number, line: number): void {
    if (line < this.first.line) this.first = { value, line, side: "after" };
    this.afterLatest++;
    if (isSum(value, this.sum, this.summed)) {
      this.latest = { value, line, side: "before" };
      this.afterLatest = 0;
    }
    this.sum += value;
    if (value !== 0) this.summed++;
  }

  /** A number near the end that is the sum of those before it, or a first one that is the sum of the rest. */
  find(): Total | undefined {
    const { first, latest } = this;
    if (latest && this.afterLatest <= MOST_AFTER_TOTAL) return latest;
    return isSum(first.value, this.sum - first.value, this.summed - 1) ? first : undefined;
  }
}
