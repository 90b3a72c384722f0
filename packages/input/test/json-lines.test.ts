import { seeded } from "@pds/testing/random";
import fc from "fast-check";
import { expect, test } from "vitest";
import { JsonScanner } from "../src/formats/json/json-scanner";
import { RowPattern } from "../src/formats/json/row-pattern";
import { column, lines } from "./reading";

test.each([
  ['"é😀"', "é😀"],
  ['"\\u00e9\\ud83d\\ude00\\u0041"', "é😀A"],
  ['"\\\\u00e9"', "\\u00e9"],
  ['"\\ud83d"', "\ufffd"],
  ["1.50", "1.5"],
  ["12345678901234567891", "12345678901234567891"],
  ['{"a": ["é", "\\ud83d", 12345678901234567891]}', '{"a":["é","\\ud83d","12345678901234567891"]}'],
])("the value %s is the key %s", async (json, key) => {
  expect(await column(`{"x":"\\" 1234567890123456","\\u00c9":${json}}`, "é")).toEqual([[key], []]);
});

test("a column's number is its place in the first row, also among keys that are numbers", async () => {
  const text = lines(
    '{"u" : "a:{", "n": [{"x": 1}], "\\u00e9\\"": "b", "2026": 7}',
    '{"2026": 8, "é\\"": "d", "u": "c"}',
  );
  expect(await column(text, "1")).toEqual([["a:{", "c"], []]);
  expect(await column(text, "3")).toEqual([["b", "d"], []]);
  for (const name of ["4", "2026"]) expect(await column(text, name)).toEqual([["7", "8"], []]);
});

test("byte order marks and NULs between rows are skipped", async () => {
  expect(await column(lines('\ufeff{"u":1}', '\ufeff{"u":2}', '\0\0\0\0{"u":3}'), "u")).toEqual([["1", "2", "3"], []]);
});

test("a value may be nested up to the limit, and no further", async () => {
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  expect(await column(`{"u":${nested(999)}}`, "u")).toEqual([[nested(999)], []]);
  await expect(column(lines('{"u":1}', `{"u":${nested(1000)}}`), "u")).rejects.toThrow(/:2: .*limit of 1,000/);
  await expect(column(`{"u":1,"v":${nested(600_000)}}`, "u")).rejects.toThrow(/:1: .*limit of 1,000/);
});

test("a string of millions of escapes does not overflow", async () => {
  const text = `{"note":"${"\\n".repeat(5_000_000)}","u":12345678901234567891}`;
  expect(await column(text, "u")).toEqual([["12345678901234567891"], []]);
});

test("the scanner takes what JSON.parse takes, and finds the same values", () => {
  const random = seeded(process.env.FUZZ_SEED ?? 1);
  const marks = '{}[]":,\\ \t\r\x01-+.01eEu/tn';
  const objects = fc.sample(fc.dictionary(fc.string({ maxLength: 3 }), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 4 }), {
    numRuns: 3000,
    seed: 1,
  });
  const scanner = new JsonScanner();
  const outcomes = { taken: 0, refused: 0 };
  for (const object of objects) {
    const whole = JSON.stringify(object, null, random.below(2)).replaceAll("\n", "\t");
    for (let round = 0; round < 10; round++) {
      const at = random.below(whole.length);
      const put = random.below(3) ? marks[random.below(marks.length)] : "";
      const text = `${whole.slice(0, at)}${put}${whole.slice(at + random.below(2))}\n`;
      let expected;
      try {
        expected = JSON.parse(text);
      } catch {}
      const isTaken = scanner.scan(Buffer.from(text, "latin1"), text, 0, text.length - 1);
      expect(isTaken, text).toBe(expected !== undefined);
      outcomes[isTaken ? "taken" : "refused"]++;
      if (!isTaken) continue;
      const members = Array.from({ length: scanner.length / 4 }, (_, i) => scanner.members.slice(4 * i, 4 * i + 4));
      const found = members.map(([a, b, c, d]) => [JSON.parse(`"${text.slice(a, b)}"`), JSON.parse(text.slice(c, d))]);
      expect(JSON.stringify(Object.fromEntries(found))).toBe(JSON.stringify(expected));
    }
  }
  expect(Math.min(outcomes.taken, outcomes.refused)).toBeGreaterThan(5000);
});

test("a row's pattern takes only what JSON.parse takes, and finds the same value", () => {
  const random = seeded(process.env.FUZZ_SEED ?? 1);
  const marks = '{}[]":,\\ \t\r\x01-+.01eEu/tn';
  const model = String.raw`{"a.\"(":"x\n:", "n" : [1,{"u":null}],"u":-1.5e3,"z":"\u00e9"} `;
  const pattern = RowPattern.of(model, [undefined, model.indexOf("-")]);
  let taken = 0;
  for (let round = 0; round < 20_000; round++) {
    const at = random.below(model.length);
    const row = `${model.slice(0, at)}${marks[random.below(marks.length)]}${model.slice(at + random.below(3))}`;
    const found = pattern.match(`\n${row}\n`, 1, row.length + 1);
    if (!found) continue;
    taken++;
    const [text, json] = found.slice(pattern.places[1]);
    expect(text ?? JSON.parse(json), row).toBe(JSON.parse(row).u);
  }
  expect(taken).toBeGreaterThan(1000);
});

test("after many rows of one shape, others are read or refused as ever", async () => {
  const usual = Array(100).fill('{"id":1,"by":{"u":"a"}}');
  const others = [
    '{"id":null,"by":{"u":1.50}}',
    '{"id":2,"by":{"u":"\\u00e9"}}',
    '{"id":3,"by":{"u":[1]}}',
    '{"by":{"U":"b"}}',
  ];
  const [keys] = await column(lines(...usual, ...others), "by.u");
  expect(keys.slice(99)).toEqual(["a", "1.5", "é", "[1]", "b"]);
  await expect(column(lines(...usual, `${usual[0]}}`), "by.u")).rejects.toThrow(/:101: it is not JSON Lines/);
});

test.each(['{"u":1,"v":01}', '{"u":1,"v":"\\x"}', '{"u":1,}', '{"u":1}{"u":2}', '{"u":1,"v":[1}', '{"u":1,"v":"a'])(
  "%s is refused, though its column is whole",
  (line) => expect(column(lines('{"u":0}', line, '"}'), "u")).rejects.toThrow(/:2: it is not JSON Lines/),
);

test("the exact name comes before one in another case, and the last of two counts", async () => {
  const text = lines('{"é":1,"\\u00c9":2}', '{"É":3,"É":4}', '{"é":5}');
  expect(await column(text, "É")).toEqual([["2", "4", "5"], []]);
});
