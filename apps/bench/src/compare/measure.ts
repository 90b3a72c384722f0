import type { Hasher } from "@pds/hash";
import { formatBytes, InputError } from "@pds/input";
import { memoryInUse, memoryOfEach } from "../measuring/memory";
import { showProgress } from "../printing/terminal";
import { DEFAULT_ERROR_RATE } from "../sizing/size";
import { bloomFilter, cuckooFilter, ribbonFilter } from "./filters";
import { firstSightings } from "./first-sightings";
import type { Measurement, Row } from "./rows";
import type { Source } from "./source";
import { CannotHold, exactBitmap, exactSet, hyperLogLog, type Structure } from "./structures";

/** The heap drifts by a few hundred KB, so a measurement covers at least this much. */
const SMALLEST_MEASURED = 16e6;

async function fill<State, Draft>(structure: Structure<State, Draft>, source: Source): Promise<[State, number]> {
  const draft = structure.create();
  let milliseconds = 0;
  let bytes = 0;
  for await (const chunk of source.chunks()) {
    const start = performance.now();
    structure.addLines(draft, chunk);
    milliseconds += performance.now() - start;
    bytes += chunk.length;
    showProgress(`${structure.name}: ${formatBytes(bytes)} of ${source.name}`);
  }
  const start = performance.now();
  const state = structure.finish(draft);
  return [state, milliseconds + performance.now() - start];
}

/** The fastest of several runs where one is short, so that the time is the structure's and not the compiler's. */
async function bestTime<State, Draft>(
  structure: Structure<State, Draft>,
  source: Source,
  first: number,
): Promise<number> {
  let best = first;
  for (let spent = first, runs = 1; spent < 200 && runs < 30; runs++) {
    const [, milliseconds] = await fill(structure, source);
    best = Math.min(best, milliseconds);
    spent += milliseconds;
  }
  return best;
}

async function measure<State, Draft>(structure: Structure<State, Draft>, source: Source): Promise<Measurement> {
  try {
    const before = await memoryInUse();
    const [state, milliseconds] = await fill(structure, source);
    let memoryBytes = (await memoryInUse()) - before;
    const savedBytes = structure.savedBytes(state);
    if (memoryBytes < SMALLEST_MEASURED) {
      // A reading this small may be mostly drift, so the structure's own size is the better guess.
      const roughBytes = Math.max(savedBytes, structure.roughBytes?.(state) ?? 0, 1000);
      const guess = memoryBytes > SMALLEST_MEASURED / 4 ? memoryBytes : roughBytes;
      const copies = Math.ceil(SMALLEST_MEASURED / guess);
      memoryBytes = await memoryOfEach(copies, () => structure.copy(state));
    }
    return {
      structure: structure.name,
      memoryBytes: Math.round(memoryBytes),
      savedBytes,
      answer: structure.count(state),
      falsePositiveRate: structure.falsePositiveRate?.(state),
      milliseconds: await bestTime(structure, source, milliseconds),
    };
  } catch (error) {
    if (error instanceof CannotHold) return { structure: structure.name, note: error.message };
    throw error;
  }
}

interface Options {
  /** The filters' rate. */
  errorRate?: number;
  /** Stands in for measuring the Set. */
  set?: Measurement;
  /** Told the estimated number of distinct lines, after the first and quickest pass. */
  onCounted?(count: number): void;
}

/** Unless a rate is asked for, Bloom filters are also run at a rate to each side of the default. */
export function bloomRatesFor(errorRate?: number): number[] {
  return errorRate === undefined ? [0.1, DEFAULT_ERROR_RATE, 0.001] : [errorRate];
}

/** Runs every structure over the source. */
export async function compare(source: Source, hasher: Hasher, options: Options): Promise<Row[]> {
  const { errorRate = DEFAULT_ERROR_RATE } = options;
  const sketch = await measure(hyperLogLog(hasher), source);
  if (!sketch.answer) throw new InputError(`${source.name}: it is empty`);
  options.onCounted?.(sketch.answer);
  const set = options.set ?? (await measure(exactSet, source));
  const measurements = [set, await measure(exactBitmap, source), sketch];
  const exact = measurements[0].answer ?? measurements[1].answer;
  // Three standard errors over the estimate keep a filter from being overfilled.
  const capacity = exact ?? Math.ceil(sketch.answer * 1.025);
  for (const rate of bloomRatesFor(options.errorRate)) {
    measurements.push(await measure(bloomFilter(hasher, capacity, rate), source));
  }
  // A cuckoo filter counts repeats, so that each can be deleted. The others only hold each item once.
  const distinctLines = source.withoutRepeats?.() ?? firstSightings(source, capacity);
  measurements.push(await measure(cuckooFilter(hasher, capacity, errorRate), distinctLines));
  measurements.push(await measure(ribbonFilter(hasher, capacity, errorRate), source));
  return measurements.map((measurement) => ({
    distinct: exact ?? (sketch.answer as number),
    distinctIsExact: exact !== undefined,
    ...measurement,
    countError: exact && measurement.answer !== undefined ? measurement.answer / exact - 1 : undefined,
  }));
}
