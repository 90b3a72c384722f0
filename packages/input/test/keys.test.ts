// These bytes are in users' saved states. A test here that fails is not to be updated.
import fc from "fast-check";
import { expect, test } from "vitest";
import { splitValues } from "../src";
import { column, lines, read } from "./reading";

test("several values are joined by tabs, with their own tabs and backslashes escaped", async () => {
  const table = lines("a,b", "1,23", "12,3", '"x\t",\\', "y,", ",y");
  const { keys } = await read(table, { column: ["a", "b"] });
  expect(keys).toEqual(["1\t23", "12\t3", "x\\\t\t\\\\", "y\t", "\ty"]);
  expect((await column(table, "a"))[0]).toEqual(["1", "12", "x\t", "y"]);
});

test("a key gives its values back, so different values never share one", async () => {
  const value = fc.string({ unit: fc.constantFrom("a", "\t", "\\"), maxLength: 4 });
  const rows = fc
    .sample(fc.tuple(value, value, value), { numRuns: 1000, seed: 1 })
    .filter((row) => row.join("") !== "");
  const { keys } = await read(lines(...rows.map(([a, b, c]) => JSON.stringify({ a, b, c }))), {
    column: ["a", "b", "c"],
  });
  expect(keys.map((key) => splitValues(key, 3))).toEqual(rows);
});

test("--ignore-case is lower case with one sigma", async () => {
  const { keys } = await read(lines("Ida@X.test[", "ÉİẞЖ", "ΟΔΟΣ", "οδος", "STRASSE"), { ignoreCase: true });
  expect(keys).toEqual(["ida@x.test[", "éi\u0307ßж", "οδοσ", "οδοσ", "strasse"]);
});
