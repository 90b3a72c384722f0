import { hasCode } from "../errors/errors";

/** Resolves when a turn has ended: with its error if that was an outage, else with nothing. */
type Ending = Promise<unknown>;

/** The turns on one key that have not ended, as far as a new one has to wait for them. */
interface Line {
  lastChange: Ending | undefined;
  /** The reads since that change. */
  reads: Set<Ending> | undefined;
}

async function after<T>(earlier: readonly Ending[], work: () => Promise<T>): Promise<T> {
  const outage = (await Promise.all(earlier)).find((error) => error !== undefined);
  if (outage) throw outage;
  return work();
}

/**
 * Runs the work on each key in the order in which it was asked for, and at once if nothing is before it. An outage fails
 * all that wait behind it: each would wait it out again, and the write that met it may yet land after theirs.
 */
export class Turns {
  private readonly lines = new Map<string, Line>();

  /** For work that changes the keys. It has them to itself. */
  change<T>(keys: readonly string[], work: () => Promise<T>): Promise<T> {
    const earlier: Ending[] = [];
    for (const key of keys) {
      const line = this.lines.get(key);
      if (line?.lastChange) earlier.push(line.lastChange);
      for (const read of line?.reads ?? []) earlier.push(read);
    }
    const { result, ending } = this.start(keys, earlier, work);
    for (const key of keys) this.lines.set(key, { lastChange: ending, reads: undefined });
    return result;
  }

  /** For work that only reads the key. It runs beside other reads. */
  read<T>(key: string, work: () => Promise<T>): Promise<T> {
    const line = this.lines.get(key) ?? { lastChange: undefined, reads: undefined };
    const { result, ending } = this.start([key], line.lastChange ? [line.lastChange] : [], work);
    line.reads ??= new Set();
    line.reads.add(ending);
    this.lines.set(key, line);
    return result;
  }

  private start<T>(
    keys: readonly string[],
    earlier: readonly Ending[],
    work: () => Promise<T>,
  ): { result: Promise<T>; ending: Ending } {
    const result = earlier.length > 0 ? after(earlier, work) : work();
    const ending: Ending = result.then(
      () => this.leave(keys, ending),
      (error) => {
        this.leave(keys, ending);
        return hasCode(error, "PDS_UNAVAILABLE") ? error : undefined;
      },
    );
    return { result, ending };
  }

  private leave(keys: readonly string[], ending: Ending): void {
    for (const key of keys) {
      const line = this.lines.get(key);
      if (line?.lastChange === ending) line.lastChange = undefined;
      line?.reads?.delete(ending);
      if (!line?.lastChange && !line?.reads?.size) this.lines.delete(key);
    }
  }
}
