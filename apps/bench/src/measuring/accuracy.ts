import { BloomFilter, errorRateAt } from "@pds/bloom";
import { showProgress } from "../printing/terminal";
import { makeKeys } from "./keys";
import { COUNTERS, FILTERS } from "./peers";

export interface CountError {
  library: string;
  count: number;
  trials: number;
  /** The root mean square of the relative error. */
  error: number;
}

export interface FalsePositives {
  library: string;
  capacity: number;
  promised: number;
  queries: number;
  measured: number;
}

export interface Overfill {
  promised: number;
  /** Items over capacity. */
  load: number;
  predicted: number;
  measured: number;
}

export interface Accuracy {
  countErrors: CountError[];
  falsePositives: FalsePositives[];
  overfill: Overfill[];
}

const COUNTS = [100, 300, 1000, 3000, 10_000, 20_000, 40_000, 60_000, 100_000, 300_000, 1_000_000];
const CAPACITIES = [1, 3, 10, 30, 100, 1000, 10_000, 100_000, 1_000_000];
const PROMISED = 0.001;

// The slow libraries get less work, and the results say how much.
const COUNTER_WORK = { pds: [100, 1e6], "hyperloglog-lite": [100, 1e6], "bloom-filters": [10, 10_000] };
const FILTER_WORK = {
  pds: [2e6, 1e6],
  bloomfilter: [2e6, 1e6],
  mnemonist: [1e6, 1e6],
  "bloom-filters": [50_000, 10_000],
};

function countErrors(scale: number): CountError[] {
  return Object.entries(COUNTERS).flatMap(([library, create]) => {
    const [fullTrials, most] = COUNTER_WORK[library as keyof typeof COUNTERS];
    const trials = Math.ceil(fullTrials * scale);
    const counts = COUNTS.filter((count) => count <= most * scale);
    const squares = counts.map(() => 0);
    for (let trial = 0; trial < trials; trial++) {
      showProgress(`count error: ${library}, trial ${trial + 1}`);
      const counter = create();
      counts.forEach((count, i) => {
        for (let item = counts[i - 1] ?? 0; item < count; item++) counter.add(`user_${trial}_${item}`);
        squares[i] += (counter.count() / count - 1) ** 2;
      });
    }
    return counts.map((count, i) => ({ library, count, trials, error: Math.sqrt(squares[i] / trials) }));
  });
}

function falsePositives(scale: number): FalsePositives[] {
  return Object.entries(FILTERS).flatMap(([library, create]) => {
    const [fullQueries, most] = FILTER_WORK[library as keyof typeof FILTERS];
    return CAPACITIES.filter((capacity) => capacity <= most * scale).map((capacity) => {
      showProgress(`false positives: ${library}, capacity ${capacity}`);
      // One small filter can be lucky or not, so the queries are spread over many.
      const filters = Math.max(1, Math.min(500, Math.floor((fullQueries * scale) / capacity / 10)));
      const each = Math.ceil((fullQueries * scale) / filters);
      let hits = 0;
      for (let trial = 0; trial < filters; trial++) {
        const filter = create(capacity, PROMISED);
        for (let i = 0; i < capacity; i++) filter.add(`user_${trial * capacity + i}`);
        for (let i = 0; i < each; i++) hits += +filter.has(`user_${1e7 + trial * each + i}`);
      }
      return { library, capacity, promised: PROMISED, queries: filters * each, measured: hits / (filters * each) };
    });
  });
}

function overfill(scale: number): Overfill[] {
  const capacity = 100_000 * scale;
  const strangers = makeKeys("short", 5 * capacity, 1e7);
  return [0.1, 0.01, 0.001].flatMap((errorRate) =>
    [0.75, 1, 1.25, 1.5, 2, 3, 4].map((load) => {
      const filter = BloomFilter.from(makeKeys("short", load * capacity), { capacity, errorRate });
      const measured = filter.hasEach(strangers).filter(Boolean).length / strangers.length;
      return { promised: errorRate, load, predicted: errorRateAt({ capacity, errorRate }, load * capacity), measured };
    }),
  );
}

export function measureAccuracy(scale: number): Accuracy {
  return { countErrors: countErrors(scale), falsePositives: falsePositives(scale), overfill: overfill(scale) };
}
