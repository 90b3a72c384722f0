import { expect, test } from "vitest";
import { conclusionsOf } from "../src/compare/conclusions";
import { benchmarkConclusions } from "../src/report/benchmark-conclusions";
import { comparisonReport } from "../src/report/comparison";
import { spreadApart } from "../src/report/memory-chart";

const NAMES = ["exact Set", "exact bitmap", "HyperLogLog", "Bloom filter 1%", "cuckoo filter 1%", "ribbon filter 1%"];

/** Takes the memory of each of NAMES, or null where it did not hold the input. */
function rowsOf(distinct, memories, answer = distinct) {
  const distinctIsExact = memories[0] !== null || memories[1] !== null;
  return NAMES.map((structure, i) => {
    const row = { distinct, distinctIsExact, structure };
    if (memories[i] === null) return { ...row, note: "too many" };
    const errors =
      i > 2 ? { falsePositiveRate: 0.0099 } : { countError: distinctIsExact ? answer / distinct - 1 : undefined };
    return { ...row, memoryBytes: memories[i], answer, ...errors };
  });
}

/** The report less the calculator's script. */
function markupOf(rows, input) {
  return comparisonReport(rows, { input, hasher: "murmur64a", machine: "2 cores" }).replace(
    /<script .*?<\/script>/s,
    "",
  );
}

const THREE_LINES = rowsOf(3, [150, null, 300, 155, 600, 700]);
const DENSE = rowsOf(1e6, [45e6, 125e3, 13e3, 1.2e6, 1.3e6, 0.9e6], 990_000);
const NOTHING_EXACT = rowsOf(3e7, [null, null, 13e3, 36e6, 38e6, null]);
const NO_FILTER = rowsOf(3e9, [null, 5e8, 13e3, null, null, null], 3e9 + 7);

test("the conclusions speak of the largest input", () => {
  expect(conclusionsOf([...THREE_LINES, ...DENSE])).toEqual([
    "HyperLogLog counted 1,000,000 distinct items (1.00% too low) in 13.0 KB, 3,500 times smaller than an exact Set (45.0 MB).",
    "To tell whether an item was seen, a Bloom filter took 1.20 MB, 38 times smaller than the Set, with 0.990% false positives; a ribbon filter, which cannot change once built, took 900 KB.",
    "A bitmap did both exactly in 125 KB, 9.6 times smaller than that Bloom filter; it needs dense integer ids, since it spends a bit on every number up to the highest.",
  ]);
});

test.each([
  [
    "three words",
    THREE_LINES,
    /no error in 300 B, 2 times larger .* saves nothing\.\n.* about the same as the Set, .*positives\.\n.*not every line/,
  ],
  [
    "one high id",
    rowsOf(1, [150, 5e8, 160, 400, 600, 700]),
    /1 distinct item with.*\n.*\n.*1,300,000 times larger than that Bloom/,
  ],
  [
    "too many for a Set",
    NOTHING_EXACT,
    /about 30,000,000 distinct items in 13.0 KB, and an exact Set could not .*\n.*36.0 MB with/,
  ],
  ["too many for a filter", NO_FILTER, /\(7 too high\).*\nNo filter could .*\nA bitmap did both exactly in 500 MB;/],
])("the conclusions and the report are true of %s", (_, rows, expected) => {
  expect(conclusionsOf(rows).join("\n")).toMatch(expected);
  expect(markupOf(rows, "a")).not.toMatch(/NaN|undefined|Infinity/);
});

test("the report names its setting, leads with the choice, and keeps a file's name as text", () => {
  const html = markupOf(DENSE, "<img src=x>&.txt");
  expect(html).toMatch(
    /<h1>pds.*To count.*<input.*&#60;img src=x&#62;&#38;\.txt.*2 cores.*HyperLogLog counted.*<svg.*<table/s,
  );
  expect(html).not.toMatch(/<img|<script|href=/);
  expect(html.match(/class="wide"/g)).toHaveLength(3);
});

test("the report's table starts with the largest size", () => {
  expect(markupOf([...THREE_LINES, ...DENSE], "a")).toMatch(
    />1,000,000 distinct items<\/th>.*>3 distinct items<\/th>/s,
  );
});

test("labels that crowd each other spread around their middle, and the others stay", () => {
  expect(spreadApart([0, 49, 50, 51, 100], 10)).toEqual([0, 40, 50, 60, 100]);
  expect(spreadApart([38, 50, 50, 50], 10)).toEqual([32, 42, 52, 62]);
});

test("the benchmark's conclusions say where a peer wins, and give each library's worst error", () => {
  const ratios = [
    { operation: "filter.add", against: "bloomfilter", byKeys: { short: 1.5, url: 2.345, integer: 0.9 } },
  ];
  const points = [
    ["pds", 0.006],
    ["pds", 0.008],
    ["other", 0.03],
    ["other", 0.007],
  ];
  const accuracy = {
    countErrors: points.map(([library, error], i) => ({ library, error, count: 10 ** i })),
    falsePositives: points.map(([library, measured]) => ({ library, measured, promised: 0.01 })),
  };
  expect(benchmarkConclusions({ speed: { ratios }, accuracy }).flatMap(({ sentences }) => sentences)).toEqual([
    "Adding to a Bloom filter ran at 0.9 to 2.35 times the speed of bloomfilter, over 3 kinds of key; bloomfilter won on integer keys.",
    expect.stringMatching(/up to 1,000 items.* 0.8% for pds and 3% for other/),
    expect.stringMatching(/promise 1% .* 0.8% for pds and 3% for other/),
  ]);
});
