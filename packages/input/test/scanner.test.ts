import { readFileSync } from "node:fs";
import { seeded } from "@pds/testing/random";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { compilePlainRows } from "../scripts/compile-plain-rows.mjs";
import { Source } from "../src/formats/source";
import { inferDialect } from "../src/formats/table/dialect";
import { PlainRows } from "../src/formats/table/plain-rows";
import { RecordScanner, type Style, UNFINISHED } from "../src/formats/table/scanner";
import { TableReader } from "../src/formats/table/table-reader";
import { wantedColumns } from "../src/options";
import { Omissions } from "../src/rows/omissions";
import { RowCollector } from "../src/rows/row-collector";

// `npm run fuzz` passes --mode long.
const rounds = import.meta.env.MODE === "long" ? 200_000 : 2000;
const random = seeded(process.env.FUZZ_SEED ?? 1);
const pick = (list) => list[random.below(list.length)];
const some = (most, make) => Array.from({ length: random.below(most + 1) }, make);

const CSV: Style = { delimiter: ",", quote: '"', escape: undefined };

function scanned(text: string, style: Style) {
  const [bytes, scanner, records] = [Buffer.from(text, "latin1"), new RecordScanner(style), []];
  for (let start = 0; start < bytes.length; ) {
    start = scanner.scan(bytes, start, true);
    if (start === UNFINISHED) return "unclosed";
    records.push(Array.from({ length: scanner.count }, (_, cell) => scanner.text(bytes, cell)));
  }
  return records;
}

function reference(text: string, { delimiter, quote, escape: escapeMark }: Style) {
  const lenient = { relax_quotes: true, relax_column_count: true, record_delimiter: ["\r\n", "\n"] };
  try {
    const marks = { delimiter, quote: quote ?? false, escape: escapeMark ?? quote };
    return parse(Buffer.from(text, "latin1"), { ...lenient, ...marks, encoding: "latin1" });
  } catch (error) {
    if (error.code !== "CSV_QUOTE_NOT_CLOSED") throw error;
    return "unclosed";
  }
}

test("the scanner reads any bytes as csv-parse does", () => {
  for (let round = 0; round < rounds; round++) {
    const style = { ...CSV, delimiter: pick([",", "\t", "||", " "]), quote: pick(['"', '"', "'", undefined]) };
    // csv-parse does not let spaces stand around quotes, so the next test has those.
    const pieces = ["a", "b c", "\xe9", '"', '"', "'", "\n", "\r\n", "\r", "\\", "|", style.delimiter, style.delimiter];
    const text = `${some(24, () => pick(pieces)).join("")}\n`;
    expect(scanned(text, style), JSON.stringify([text, style])).toEqual(reference(text, style));
  }
});

test("it gives back the cells that were written, with escapes or with spaces around quotes", () => {
  for (let round = 0; round < rounds; round++) {
    const cell = () => some(5, () => pick(["a", " ", '"', ",", "\n", "\\"])).join("");
    const records = [[cell()], ...some(3, () => [cell(), ...some(3, cell)])];
    const written = (quote) => records.map((cells) => `${cells.map(quote).join()}\n`).join("");
    const escaped = written((value) => `"${value.replace(/["\\]/g, "\\$&")}"`);
    const style = { ...CSV, escape: "\\" };
    expect([scanned(escaped, style), reference(escaped, style)]).toEqual([records, records]);
    const padding = () => " ".repeat(random.below(3));
    expect(
      scanned(
        written((value) => `${padding()}"${value.replaceAll('"', '""')}"${padding()}`),
        CSV,
      ),
    ).toEqual(records);
  }
});

test("the reader finds csv-parse's values by its fast path too, wherever the text is cut", () => {
  for (let round = 0; round < rounds; round++) {
    const cell = () =>
      random.below(8) ? pick(["1", "22", " 3 ", "", "x".repeat(17), "\r"]) : pick(['"4\n,5"', '"""\n"""', "6,7", "\n"]);
    const text = `a,b,c\n${some(20, () => `${cell()},${cell()},${cell()}${pick(["\n", "\r\n"])}`).join("")}`;
    const index = random.below(3);
    const options = { column: ["abc"[index]], delimiter: "," };
    const source = new Source("in", wantedColumns(options, {}), options, () => {});
    const collector = new RowCollector(source, {}, new Omissions(source.wanted));
    const reader = new TableReader(source, collector, inferDialect(["a,b,c"], source));
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = text.indexOf("\n", start + random.below(150)) + 1 || text.length;
      reader.read({ bytes: Buffer.from(text.slice(start, end)), followsMark: false });
    }
    reader.finish();
    const { keys } = collector.batch;
    const values = reference(text, CSV).map((cells) => cells[index]?.replace(/^ +| +$/g, ""));
    expect(
      Array.from({ length: keys.count }, (_, row) => `${keys.at(row)}`),
      text,
    ).toEqual(values.slice(1).filter(Boolean));
  }
});

test("the fast path stops before a quote, and before a row of another width", () => {
  const rows = PlainRows.forStyle(CSV);
  rows.load(Buffer.from('a,b\nc,d\n"e",f\ng,h\ni\n'));
  expect([rows.find(14, 2), rows.find(8, 2), rows.find(0, 2)]).toEqual([1, 0, 2]);
  expect([...rows.cellEnds.subarray(0, 4)]).toEqual([1, 3, 5, 7]);
});

test("the embedded search is what its source compiles to (if not, run `npm run generate`)", async () => {
  const generated = new URL("../src/formats/table/plain-rows.generated.ts", import.meta.url);
  expect(readFileSync(generated, "utf8")).toBe(await compilePlainRows());
});
