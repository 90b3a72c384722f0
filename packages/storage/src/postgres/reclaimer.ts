import type { Row } from "../changes";
import type { Query } from "./connection";
import type { PostgresTable } from "./table";

const SWEEP_EVERY = 1000;
const RESTART_EVERY = 60_000;

/**
 * Deletes expired rows as others are written. While a snapshot is open, as during pg_dump, deleted rows stay in the index,
 * so each sweep goes on from the last. Now and then one starts over, for rows that were locked or written by a slow clock.
 */
export class Reclaimer {
  private readonly table: PostgresTable;
  private dueAt = -Infinity;
  private sweptTo = Number.MIN_SAFE_INTEGER;
  private restartedAt = -Infinity;

  constructor(table: PostgresTable) {
    this.table = table;
  }

  /** It deletes more rows than are written, so that expired ones never pile up. */
  async afterWriting(query: Query, written: readonly Row[], time: number): Promise<void> {
    const restarts = Math.abs(time - this.restartedAt) >= RESTART_EVERY;
    if (restarts) {
      this.restartedAt = time;
      this.sweptTo = Number.MIN_SAFE_INTEGER;
    }
    if (restarts || time >= this.dueAt) {
      this.dueAt = time + SWEEP_EVERY;
      const stoppedAt = await this.table.reclaim(query, this.sweptTo, time, 1000 + written.length);
      this.sweptTo = stoppedAt ?? time + 1;
      if (stoppedAt !== undefined) this.dueAt = time;
    }
    for (const { expires } of written) this.dueAt = Math.min(this.dueAt, expires);
  }
}
