import { BloomFilter } from "@pds/bloom";
import { HyperLogLog } from "@pds/hyperloglog";
import type { Key, KeyKind } from "../measuring/keys";
import { type AnyCounter, type AnyFilter, COUNTERS, FILTERS, lite } from "../measuring/peers";

export interface Workload {
  members: Key[];
  strangers: Key[];
}

/** Untimed set-up for one repeat. It returns the timed part, whose result goes to the parent so that no work is dead. */
type Operation = (workload: Workload) => () => number;

export interface Contestant {
  operations: Record<string, Operation>;
  /** The share of the keys that a very slow library gets. */
  share?: number;
  withoutWebAssembly?: boolean;
  /** Its heap is collected after each repeat, untimed, or that would go on in the background of the next contestant. */
  leavesGarbage?: boolean;
}

/** The one operation that is timed per sketch, not per key. */
export const UNION = "sketch union";
export const UNION_SIZE = 1000;

export const SKETCH_TYPED_ARRAY = "sketch.addAll, Uint32Array";
export const FILTER_TYPED_ARRAY = "filter.addAll, Uint32Array";

/** The operations that run on one kind of key. A union never sees the keys, so any one kind is enough for it. */
export const ONLY_KIND: Record<string, KeyKind | undefined> = {
  [UNION]: "short",
  [SKETCH_TYPED_ARRAY]: "integer",
  [FILTER_TYPED_ARRAY]: "integer",
};

function addEach(target: { add(key: Key): unknown }, keys: Key[]): void {
  for (let i = 0; i < keys.length; i++) target.add(keys[i]);
}

function countFound(filter: AnyFilter, keys: Key[]): number {
  let found = 0;
  for (let i = 0; i < keys.length; i++) found += +filter.has(keys[i]);
  return found;
}

/** For set-up that no repeat changes. */
function once(operation: Operation): Operation {
  let timed: (() => number) | undefined;
  return (workload) => {
    timed ??= operation(workload);
    return timed;
  };
}

function counting(create: () => AnyCounter): Operation {
  return ({ members }) => {
    const counter = create();
    return () => {
      addEach(counter, members);
      return counter.count();
    };
  };
}

function filtering(create: (capacity: number, errorRate: number) => AnyFilter): Record<string, Operation> {
  const lookingUp = (whom: keyof Workload): Operation =>
    once((workload) => {
      const filter = create(workload.members.length, 0.01);
      addEach(filter, workload.members);
      return () => countFound(filter, workload[whom]);
    });
  return {
    "filter.add"({ members }) {
      const filter = create(members.length, 0.01);
      return () => {
        addEach(filter, members);
        return +filter.has(members[0]);
      };
    },
    "filter.has members": lookingUp("members"),
    "filter.has others": lookingUp("strangers"),
  };
}

/** Dense sketches of overlapping stretches of the keys. */
function manySketches<Sketch>(members: Key[], build: (keys: Key[]) => Sketch): Sketch[] {
  const step = Math.max(0, members.length - 2000) / UNION_SIZE;
  return Array.from({ length: UNION_SIZE }, (_, i) => build(members.slice(i * step, i * step + 2000)));
}

function countingAtOnce<Input>(
  prepare: (keys: Key[]) => Input,
  add: (sketch: HyperLogLog, input: Input) => void,
): Operation {
  return once(({ members }) => {
    const input = prepare(members);
    return () => {
      const sketch = new HyperLogLog();
      add(sketch, input);
      return sketch.count();
    };
  });
}

const pdsSketch: Record<string, Operation> = {
  "sketch.add": counting(COUNTERS.pds),
  "sketch.addAll": countingAtOnce(
    (keys) => keys,
    (sketch, keys) => sketch.addAll(keys),
  ),
  [SKETCH_TYPED_ARRAY]: countingAtOnce(
    (keys) => Uint32Array.from(keys as number[]),
    (sketch, ids) => sketch.addAll(ids),
  ),
  "sketch.addLines": countingAtOnce(
    (keys) => Buffer.from(keys.join("\n")),
    (sketch, lines) => sketch.addLines(lines),
  ),
  "sketch.add, count"({ members }) {
    const sketch = new HyperLogLog();
    return () => {
      let sum = 0;
      for (let i = 0; i < members.length; i++) {
        sketch.add(members[i]);
        sum += sketch.count();
      }
      return sum;
    };
  },
  [UNION]: once(({ members }) => {
    const sketches = manySketches(members, (keys) => {
      const sketch = new HyperLogLog();
      sketch.addAll(keys);
      return sketch;
    });
    return () => HyperLogLog.union(sketches).count();
  }),
};

const pdsFilter: Record<string, Operation> = {
  ...filtering(FILTERS.pds),
  "filter.addAll"({ members }) {
    const filter = new BloomFilter({ capacity: members.length });
    return () => filter.addAll(members);
  },
  [FILTER_TYPED_ARRAY]({ members }) {
    const ids = Uint32Array.from(members as number[]);
    const filter = new BloomFilter({ capacity: ids.length });
    return () => filter.addAll(ids);
  },
  "filter.hasEach": once(({ members }) => {
    const filter = BloomFilter.from(members);
    return () => filter.hasEach(members).lastIndexOf(true);
  }),
};

const liteUnion = once(({ members }) => {
  const outputs = manySketches(members, (keys) => {
    const sketch = lite(14);
    for (const key of keys) sketch.add(lite.hash(`${key}`));
    return sketch.output();
  });
  return () => {
    const union = lite(14);
    for (const output of outputs) union.merge(output);
    return union.count();
  };
});

function exactCounter(): AnyCounter {
  const set = new Set<Key>();
  return { add: (key) => set.add(key), count: () => set.size };
}

/** A library's name, then after a colon what it is doing, where it does both jobs. */
export const CONTESTANTS: Record<string, Contestant> = {
  "pds:sketch": { operations: pdsSketch },
  "hyperloglog-lite": { operations: { "sketch.add": counting(COUNTERS["hyperloglog-lite"]), [UNION]: liteUnion } },
  Set: { operations: { "sketch.add": counting(exactCounter) }, leavesGarbage: true },
  "bloom-filters:sketch": { operations: { "sketch.add": counting(COUNTERS["bloom-filters"]) }, share: 0.002 },
  "pds without WebAssembly:sketch": { operations: pdsSketch, withoutWebAssembly: true },
  "pds:filter": { operations: pdsFilter },
  bloomfilter: { operations: filtering(FILTERS.bloomfilter) },
  mnemonist: { operations: filtering(FILTERS.mnemonist), share: 0.1 },
  "bloom-filters:filter": { operations: filtering(FILTERS["bloom-filters"]), share: 0.005 },
  "pds without WebAssembly:filter": { operations: pdsFilter, withoutWebAssembly: true },
};
