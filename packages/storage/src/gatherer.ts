/** Does the work of a group, and gives a result for each call. Calls may join until it first calls `take`. */
export type RunGroup<Item, Result> = (take: () => readonly (readonly Item[])[]) => Promise<readonly Result[]>;

interface Group<Item, Result> {
  readonly calls: (readonly Item[])[];
  readonly closesAt: number;
  items: number;
  results?: Promise<readonly Result[]>;
}

/** A call that joins a group shares what is left of its timeout, so it joins only a young one. */
const LONGEST_OPEN = 100;

/**
 * Lets calls share a transaction. The first starts a group at once, and others join it while it waits for something that
 * it needs anyway, such as a connection. So a lone call waits for nobody, and groups grow with the load.
 */
export class Gatherer<Item, Result> {
  private readonly mostItems: number;
  private readonly openFor: number;
  private readonly run: RunGroup<Item, Result>;
  private open: Group<Item, Result> | undefined = undefined;

  /** A call of over `mostItems` is a group by itself. */
  constructor(mostItems: number, timeout: number, run: RunGroup<Item, Result>) {
    this.mostItems = mostItems;
    this.openFor = Math.min(LONGEST_OPEN, timeout / 10);
    this.run = run;
  }

  async join(call: readonly Item[]): Promise<Result> {
    const { open } = this;
    if (!open?.results || open.items + call.length > this.mostItems || performance.now() > open.closesAt) {
      return (await this.start(call))[0];
    }
    const place = open.calls.push(call) - 1;
    open.items += call.length;
    return (await open.results)[place];
  }

  /** Later calls start another group, and so come after whatever the caller does now. */
  close(): void {
    this.open = undefined;
  }

  private start(call: readonly Item[]): Promise<readonly Result[]> {
    const group: Group<Item, Result> = {
      calls: [call],
      items: call.length,
      closesAt: performance.now() + this.openFor,
    };
    const take = (): readonly (readonly Item[])[] => {
      if (this.open === group) this.close();
      return group.calls;
    };
    this.open = group;
    // It may fail before it has taken its calls.
    group.results = this.run(take).finally(take);
    return group.results;
  }
}

/** The calls' items, in order. `flat` would drop an array's holes, and so give each later call another's results. */
export function itemsOf<Item>(calls: readonly (readonly Item[])[]): Item[] {
  return ([] as Item[]).concat(...calls);
}

/** Cuts the results of the calls' items, in order, into those of each call. */
export function byCall<Result>(calls: readonly (readonly unknown[])[], results: readonly Result[]): Result[][] {
  let end = 0;
  return calls.map(({ length }) => {
    end += length;
    return results.slice(end - length, end);
  });
}
