/** The best `limit` of rows that are offered in order of key. */
export class Leaders<Row> {
  private readonly limit: number;
  private readonly scoreOf: (row: Row) => number;
  private rows: Row[] = [];

  constructor(limit: number, scoreOf: (row: Row) => number) {
    this.limit = limit;
    this.scoreOf = scoreOf;
  }

  offer(row: Row): void {
    this.rows.push(row);
    if (this.rows.length > 2 * this.limit) this.rows = this.ranked();
  }

  /** The sort is stable, so ties stay in order of key. */
  ranked(): Row[] {
    return this.rows.sort((a, b) => this.scoreOf(b) - this.scoreOf(a)).slice(0, this.limit);
  }
}
