import { expect, test } from "vitest";
import { parseCount, parseRate } from "../src/commands/flags/amounts";

test("rates and counts as people write them", () => {
  expect(["1%", "0.07 %", "0,5%", "1e-6", ".25", "1/1M"].map(parseRate)).toEqual([
    0.01, 0.0007, 0.005, 1e-6, 0.25, 1e-6,
  ]);
  expect(["10M", "10m", "10,000,000", "10_000_000", "1e7", "0.01B"].map(parseCount)).toEqual(Array(6).fill(1e7));
  for (const text of ["", "ten", "1.5", "10.000", "1,5", "-1"]) expect(() => parseCount(text)).toThrow(/whole number/);
});
