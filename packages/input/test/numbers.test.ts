import { scratchFiles } from "@pds/testing/scratch";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readRows } from "../src/read";
import { DECIMAL_MARKS, plainNumber, spellingOf } from "../src/text/numerals";
import { NumberReader } from "../src/values/numbers/number-reader";
import { lines } from "./reading";

const file = scratchFiles();

/** The numbers of one or more files, in ascending order. In the messages each file is called "in". */
async function read(contents, options = {}) {
  const paths = [contents].flat().map((text) => file(text));
  const short = (message) => paths.reduce((text, path) => text.replaceAll(path, "in"), message);
  const [numbers, warnings] = [[], []];
  const warn = (message) => warnings.push(short(message));
  const reader = new NumberReader(options, (_, value) => numbers.push(value), warn);
  try {
    for await (const batch of readRows(paths, options, options, { warn }))
      reader.read(batch, new Int32Array(batch.count));
    reader.finish();
  } catch (error) {
    return short(error.message);
  }
  return [numbers.sort((a, b) => a - b), ...warnings];
}

const cells = (values, options = {}) =>
  read(lines("id;x", ...values.map((value) => `a;${value}`)), { column: ["x"], ...options });

test.each([
  [
    ["12", "-3", "+4", "007", "−5"],
    [-5, -3, 4, 7, 12],
  ],
  [
    ["1.5", ".5", "2.", "1e3", "1.234E−2", "0.30000000000000004"],
    [0.01234, 0.30000000000000004, 0.5, 1.5, 2, 1000],
  ],
  [
    ["1,5", "-0,25", "2", "1,234", "1,5e2"],
    [-0.25, 1.234, 1.5, 2, 150],
  ],
  [
    ["1,234", "7", "0,123"],
    [0.123, 1.234, 7],
  ],
  [
    ["1,234", "7", "2.5"],
    [2.5, 7, 1234],
  ],
  [
    ["1.234", "7", "2,5"],
    [2.5, 7, 1234],
  ],
  [
    ["1.234", "1234.567"],
    [1.234, 1234.567],
  ],
  [
    ["1,234", "1,234,567", "12,34,567.5"],
    [1234, 1234567, 1234567.5],
  ],
  [
    ["1.234", "1.234.567", "1.234,5"],
    [1234, 1234.5, 1234567],
  ],
  [
    ["1 234,5", "2\u00a0000", "3\u202f000,25"],
    [1234.5, 2000, 3000.25],
  ],
  [
    ["1'234.5", "2’000", "3_000"],
    [1234.5, 2000, 3000],
  ],
  [
    ["$1,234.50", "-$2", "$-3", "$ 4", "0"],
    [-3, -2, 0, 4, 1234.5],
  ],
  [
    ["1.234,50 €", "2€"],
    [2, 1234.5],
  ],
  [
    ["0", "12 ms", "7.5ms"],
    [0, 7.5, 12],
  ],
  [
    ["12%", "\t5 %\u00a0"],
    [5, 12],
  ],
  [
    ["(1,234.5)", "2-", "－３．５"],
    [-1234.5, -3.5, -2],
  ],
  [
    [" $ (1.50)", " $(2.00)", "($3)", " $   4.25 ", " $-   ", "$ -"],
    [-3, -2, -1.5, 0, 0, 4.25],
  ],
  [
    ["(1,50) €", "(2 €)", " -   € "],
    [-2, -1.5, 0],
  ],
  [
    ["1.234.567", "1.234", "2,5"],
    [2.5, 1234, 1234567],
  ],
  [
    ["CHF 12.-", "CHF 1'200.–", "CHF 2.50-"],
    [-2.5, 12, 1200],
  ],
  [
    ["1.234 €", "12,- €", "1.000,-- €"],
    [12, 1000, 1234],
  ],
  [
    ["¥1,234.50", "￥99"],
    [99, 1234.5],
  ],
])("%j is read as %j", async (values, numbers) => {
  expect(await cells(values)).toEqual([numbers]);
});

test.each([
  "n/a",
  "-",
  "NaN",
  "Infinity",
  "-inf",
  "1e999",
  "9".repeat(400),
  "9".repeat(2000),
  "0x1F",
  "0b11",
  "1.5k",
  "£000",
  "$(000)",
  "(000)",
  "(000s)",
  "1,2,3",
  "1.2.3",
  "12 34",
  "1,23.4",
  "1,234.567,8",
  "--1",
  "-$-1",
  "$1€",
  "(-12)",
  "-12-",
  "1/2",
  "12:30",
  "2026-10-08",
  "1e",
  ".",
  "1,",
])("%s is counted as no number", async (text) => {
  const [numbers, ...warnings] = await cells(["1", text, "2.5", text]);
  expect(numbers).toEqual([1, 2.5]);
  expect(warnings).toEqual([expect.stringContaining(`skipped 2 cells with no number (in:3 has "${text.slice(0, 60)}`)]);
});

test("a mark that nothing shows is refused or warned of, and the flag settles it", async () => {
  const flags = "Pass --decimal-mark point or --decimal-mark comma";
  expect(await cells(["7", "1,234"])).toBe(
    `in:3: "1,234" is 1234 with a decimal point and 1.234 with a decimal comma. ${flags}`,
  );
  expect(await cells(["7", "1.234"])).toEqual([[1.234, 7], expect.stringContaining(`was read as 1.234. ${flags}`)]);
  expect(await cells(["1,234", "2.345"], { decimalMark: "point" })).toEqual([[2.345, 1234]]);
  expect(await cells(["1,234", "2.345"], { decimalMark: "comma" })).toEqual([[1.234, 2345]]);
});

test("two marks in a file are refused, but each file may have its own", async () => {
  expect(await cells(["1.5", "2,5"])).toMatch(/^in:3: "2,5" needs a decimal comma, but "1.5" at in:2 .*--decimal-mark/);
  expect(await cells(["1.5", "2,5"], { decimalMark: "comma" })).toEqual([[2.5], expect.stringContaining("1 cell")]);
  expect(await read(["a;x\na;1.000\na;2,5\n", "a,x\na,1.000\na,3.5\n"], { column: ["x"] })).toEqual([
    [1, 2.5, 3.5, 1000],
  ]);
  expect(await read(["a;x\na;1,000\n", "a;x\na;2,5\n"], { column: ["x"] })).toContain("--decimal-mark");
});

test("ambiguous cells wait only so long, and a guess that proves wrong is an error", async () => {
  expect(await cells([...Array(10_000).fill("1,234"), "1,5"])).toMatch(/^in:2: "1,234" is 1234/);
  expect(await cells([...Array(10_000).fill("1.234"), "1,5"])).toMatch(/^in:10002: "1,5" needs a decimal comma/);
});

test("units are never mixed", async () => {
  expect(await cells(["900ms", "1.2s"])).toBe(
    'in:3: "1.2s" has another unit than "900ms" at in:2. Convert them to one',
  );
  expect(await cells(["900", "1.2s"])).toEqual([
    [900],
    'skipped 1 cell with a unit (in:3 has "1.2s"), unlike "900" at in:2',
  ]);
  expect(await cells(["9ms", "12", "13"])).toMatch(/^found 2 cells without a unit/);
  expect(await cells(["$9", "12"])).toEqual([[9], expect.stringContaining("1 cell without a unit")]);
});

test("one column with decimal commas is not taken for two, nor two for one in silence", async () => {
  expect(await read("ms\n1,5\n2\n", { column: ["ms"] })).toEqual([[1.5, 2]]);
  expect(await read('"1,5"\n"2,5"\n', { column: ["1"] })).toEqual([[1.5, 2.5]]);
  const refusal = /^in:\d+: "1,5" may be two cells, or one number with a decimal comma/;
  expect(await read("1,5\n2,5\n", { column: ["1"] })).toMatch(refusal);
  expect(await read(`ms\n${"2\n".repeat(300)}1,5\n`, { column: ["ms"] })).toMatch(refusal);
  expect(await read("a;1,5\nb;2,5\n", { column: ["2"] })).toMatch(refusal);
  expect(await read('a;x;y\na;"7";1,5\n', { column: ["x"] })).toEqual([[7]]);
  expect(await read("a,x\na,1,5\n", { column: ["x"] })).toEqual([[1], expect.stringContaining("decimal comma")]);
  expect(await read("1,5\n2,5\n", { column: ["1"], delimiter: ";" })).toEqual([[1.5, 2.5]]);
  expect(await read("1,5\n2,5\n", { column: ["1"], delimiter: "," })).toEqual([[1, 2]]);
  expect(await read("1,5\n2,6\n", { column: ["2"] })).toEqual([[5, 6]]);
  expect(await read("a,b\n1,5\n2,6\n", { column: ["a"] })).toEqual([[1, 2]]);

  expect(await read("1,5\n2,5\n")).toEqual([[1.5, 2.5], expect.stringMatching(/"1,5" .* one number 1.5.*--column/)]);
  expect(await read("100 200\n")).toEqual([[100200], expect.stringContaining("one number 100200")]);
  expect(await read("1,5\n2,5\n", { decimalMark: "comma" })).toEqual([[1.5, 2.5]]);
});

test("whole lines may be padded, blank, or under a header", async () => {
  expect(await read("  1 \r\n \t\r\n\t2\r\n")).toEqual([[1, 2]]);
  expect(await read("ms\n1\n")).toEqual([[1], 'skipped 1 cell with no number (in:1 has "ms")']);
  expect(await read("2026\n1\n", { header: true })).toEqual([[1]]);
  expect(await read("a,b\nc,1\n")).toMatch(/^found no number in 2 cells .*--column$/);
  expect(await read("")).toEqual([[]]);
});

test("a last row of sums is warned of", async () => {
  const table = (label) => read(`page,ms\n/a,1\n/b,2\n${label},3\n`, { column: ["ms"] });
  expect(await table("Total")).toEqual([[1, 2, 3], expect.stringContaining("looks like a footer")]);
  expect(await table("Total Recall")).toEqual([[1, 2, 3]]);
});

test("a total is found by its value, under any label or none, in each file", async () => {
  const table = (label) => `a;x\nb;0,1\nc;1.000\nd;0,2\n${label};1.000,30\n`;
  const doubt = "in:5: 1000.3 is the sum of the numbers before it, so it may be a total. It was read as data";
  const [, ...warnings] = await read([table(""), table("Gesamtergebnis"), table("Summe")], { column: ["x"] });
  expect(warnings).toEqual([doubt, doubt, expect.stringContaining("looks like a footer")]);
  expect(await cells(["0", "1", "2", "3"])).toEqual([[0, 1, 2, 3]]);
  expect(await cells(["1", "2", "3", "6,01"])).toEqual([[1, 2, 3, 6.01]]);
});

test("a total is found above the numbers, and above a few other figures", async () => {
  const warningsOf = async (values) => (await cells(values)).slice(1);
  expect(await warningsOf([7, 1, 2, 4])).toEqual([expect.stringMatching(/^in:2: 7 is the sum of the numbers after/)]);
  expect(await warningsOf(["1.007", 1, "2,5", "1.003,5"])).toEqual([expect.stringMatching(/^in:2: 1007 is the sum/)]);
  expect(await warningsOf([1, 2, 4, 7, "2,33", 1, 4, 3])).toEqual([expect.stringMatching(/^in:5: 7 is the sum/)]);
  expect(await warningsOf([1, 2, 4, 7, 5, 5, 5, 5, 5])).toEqual([]);
  expect(await warningsOf([3, 2, 1])).toEqual([]);
});

test("a row of numbers between spaces is not read as one number", async () => {
  const refusal = /^in:\d: "12 200" may be several cells.*--delimiter space/;
  expect(await read("12 200\r\n15 404\r\n", { column: ["1"] })).toMatch(refusal);
  expect(await read("ms status\n12 200\n15 404\n", { column: ["1"] })).toMatch(refusal);
  expect(await read("12 200\n15 404\n", { column: ["1"], delimiter: " " })).toEqual([[12, 15]]);
  expect(await read("12 200\n15 404\n", { column: ["1"], delimiter: ";" })).toEqual([[12200, 15404]]);
  expect(await read("12 200;a\n15 404;a\n", { column: ["1"] })).toEqual([[12200, 15404]]);
  expect(await read("price\n12 200\n15 404\n", { column: ["1"] })).toEqual([[12200, 15404]]);
  expect(await read("net price\n12 200\n", { column: ["net price"] })).toEqual([[12200]]);
  expect(await read("12 200\n")).toEqual([[12200], expect.stringContaining("--delimiter space")]);
});

test.each([
  ["−12", "", -12],
  ["$.5", "$", 0.5],
  ["$(12)", "$", -12],
])("a first row with %s is no header above its like", async (cell, unit, value) => {
  expect(await read(`ann,${cell}\nbob,${unit}15\ncat,${unit}17\n`, { column: ["2"] })).toEqual([[value, 15, 17]]);
});

test.each(["EUR 2020", "(1)", "$10", ".05", "２０２３"])(
  "a first row with %s, which may be an amount or a name, is warned of",
  async (cell) => {
    expect(await read(`land,${cell}\nde,15\nfr,17\n`, { column: ["2"] })).toEqual([
      [15, 17],
      expect.stringContaining("taken as a header, but may be data"),
    ]);
  },
);

test.each(["£000", "$(000)", "($000)", "(000s)", "$'000"])("%s names a column", async (heading) => {
  expect(await read(`land,${heading}\nde,£15\nfr,£17\n`, { column: ["2"] })).toEqual([[15, 17]]);
});

test("a total in millions is found below numbers that wait for their mark", async () => {
  const total = expect.stringMatching(/^in:5: 1500001 is the sum of the numbers before/);
  const values = ["400.000", "500.000", "600.001", "1.500.001"];
  expect(await cells(values)).toContainEqual(total);
  expect(await cells([...values, "500.000,33"])).toEqual([[400_000, 500_000, 500_000.33, 600_001, 1_500_001], total]);
});

test("a stray address does not turn fractions into thousands in silence", async () => {
  const warning = expect.stringMatching(/"1.234" .* read as 1234 because of "192.168.100.200" at in:\d/);
  for (const values of [
    ["1.234", "192.168.100.200"],
    ["192.168.100.200", "1.234"],
  ]) {
    expect(await cells(values)).toEqual([[1234, 192168100200], warning]);
    expect(await cells([...values, "2.5"])).toMatch(/^in:4: "2.5" needs a decimal point, but "192.168.100.200"/);
    expect(await cells(values, { decimalMark: "point" })).toEqual([[1.234], expect.stringContaining("skipped 1")]);
  }
  expect(await cells(["1.234.567", "12"])).toEqual([[12, 1234567]]);
});

test("a cell that is not UTF-8 points to --encoding", async () => {
  const table = Buffer.from("a;x\nb;1,5 \x80\n", "latin1");
  expect(await read(table, { column: ["x"] })).toMatch(/^found no number.*pass --encoding/);
  expect(await read(Buffer.concat([table, Buffer.from("c;2\n")]), { column: ["x"] })).toEqual([
    [2],
    expect.stringContaining("pass --encoding"),
  ]);
});

test("the fast path agrees with the plain one", () => {
  const texts = fc.oneof(fc.stringMatching(/^-?\d{0,14}[.,]?\d{0,14}$/), fc.stringMatching(/^[-.,\d]{1,6}$/));
  let taken = 0;
  fc.assert(
    fc.property(texts, fc.constantFrom(...DECIMAL_MARKS, undefined), (text, mark) => {
      const fast = plainNumber(Buffer.from(`9${text}9`), 1, text.length + 1, mark);
      if (Number.isNaN(fast)) return;
      taken++;
      for (const each of mark ? [mark] : DECIMAL_MARKS) expect(fast).toBe(spellingOf(text)[each]);
    }),
    { seed: 1, numRuns: 5000 },
  );
  expect(taken).toBeGreaterThan(1000);
});
