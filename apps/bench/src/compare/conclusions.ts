import { countOf, formatCount, formatFactor, formatMemory, formatPlannedRate, formatRate } from "../printing/units";
import {
  BITMAP,
  commonRateOf,
  describeItems,
  fewMistakesOf,
  filterName,
  plannedRateOf,
  QUERIES,
  type Row,
  rowsOfLargest,
  SET,
  SKETCH,
} from "./rows";

/** The row of a structure that held the input. */
type Measured = Row & { memoryBytes: number };

/** Sizes nearer than this factor are called the same. */
const NOTICEABLE = 1.1;

function sizeAgainst({ memoryBytes }: Measured, other: Measured, name: string): string {
  const factor = other.memoryBytes / memoryBytes;
  if (factor >= NOTICEABLE) return `${formatFactor(factor)} smaller than ${name}`;
  if (1 / factor >= NOTICEABLE) return `${formatFactor(1 / factor)} larger than ${name}`;
  return `about the same as ${name}`;
}

function describeCount({ countError, distinct, answer = 0 }: Row): string {
  if (countError === undefined) return "";
  if (countError === 0) return " with no error";
  const direction = countError > 0 ? "high" : "low";
  const share = Math.abs(100 * countError).toFixed(2);
  return ` (${share === "0.00" ? formatCount(Math.abs(answer - distinct)) : `${share}%`} too ${direction})`;
}

function counting(sketch: Measured, set?: Measured): string {
  const counted = sketch.computed ? "would count" : "counted";
  const result = `HyperLogLog ${counted} ${describeItems(sketch)}${describeCount(sketch)} in ${formatMemory(sketch.memoryBytes)}`;
  if (!set) return `${result}, and an exact Set could not hold them.`;
  const advice = set.memoryBytes <= sketch.memoryBytes ? ", so at this size a sketch saves nothing" : "";
  const setSize = formatMemory(set.memoryBytes) + (set.computed ? ", computed" : "");
  return `${result}, ${sizeAgainst(sketch, set, `an exact Set (${setSize})`)}${advice}.`;
}

function describeMistakes(filter: Row): string {
  const mistakes = fewMistakesOf(filter);
  if (mistakes === undefined) return `${formatRate(filter.falsePositiveRate ?? 0)} false positives`;
  return `${countOf(mistakes, "false positive")} in ${formatCount(QUERIES)} queries`;
}

/** Of the filters at one rate, the Bloom filter is the usual choice. Another is named if it is noticeably smaller. */
function remembering(filters: readonly Measured[], rate: number, set?: Measured): string {
  if (filters.length === 0) return `No filter could hold so many items at ${formatPlannedRate(rate)} false positives.`;
  const kindOf = ({ structure }: Row): string => structure.replace(/ \S+%$/, "");
  const [first] = filters;
  const took = first.computed ? "would take" : "took";
  const [smallest] = filters.toSorted((a, b) => a.memoryBytes - b.memoryBytes);
  const size = formatMemory(first.memoryBytes) + (set ? `, ${sizeAgainst(first, set, "the Set")},` : "");
  const result = `To tell whether an item was seen, a ${kindOf(first)} ${took} ${size} with ${describeMistakes(first)}`;
  if (first.memoryBytes / smallest.memoryBytes < NOTICEABLE) return `${result}.`;
  const caveat = kindOf(smallest) === "ribbon filter" ? ", which cannot change once built," : "";
  return `${result}; a ${kindOf(smallest)}${caveat} ${took} ${formatMemory(smallest.memoryBytes)}.`;
}

function exactly(bitmap?: Measured, filter?: Measured): string {
  if (!bitmap) return "A bitmap needs dense integer ids, and not every line here is a plain whole number below 2^32.";
  const against = filter ? `, ${sizeAgainst(bitmap, filter, "that Bloom filter")}` : "";
  const did = bitmap.computed ? "would do" : "did";
  const result = `A bitmap ${did} both exactly in ${formatMemory(bitmap.memoryBytes)}${against}`;
  return `${result}; it needs dense integer ids, since it spends a bit on every number up to the highest.`;
}

/** Three sentences on the largest input: on counting, on remembering what was seen, and on the bitmap. */
export function conclusionsOf(rows: readonly Row[]): string[] {
  const measured = rowsOfLargest(rows).filter((row): row is Measured => row.memoryBytes !== undefined);
  const named = (name: string): Measured | undefined => measured.find(({ structure }) => structure === name);
  const set = named(SET);
  const rate = commonRateOf(rows);
  const filters = measured.filter((row) => plannedRateOf(row) === rate);
  return [
    // A sketch holds any input.
    counting(named(SKETCH) as Measured, set),
    remembering(filters, rate, set),
    exactly(named(BITMAP), named(filterName("Bloom", rate))),
  ];
}
