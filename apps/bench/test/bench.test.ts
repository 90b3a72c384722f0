import { expect, test } from "vitest";
import { makeKeys } from "../src/measuring/keys";
import { groupFigures } from "../src/report/figure-groups";
import { ratiosOf } from "../src/speed/ratios";

test("figures that share part of their names are grouped, in their order", () => {
  const names = ["A: x", "A: y, z", "alone", "p, 10 items", "q, 10 items", "B, one", "B, two", "C: last"];
  expect(groupFigures(names.map((name, i) => ({ name, value: i })))).toEqual([
    {
      title: "A",
      rows: [
        ["x", 0],
        ["y, z", 1],
      ],
    },
    { rows: [["alone", 2]] },
    {
      title: "10 items",
      rows: [
        ["p", 3],
        ["q", 4],
      ],
    },
    {
      title: "B",
      rows: [
        ["one", 5],
        ["two", 6],
      ],
    },
    { rows: [["C: last", 7]] },
  ]);
});

test("a ratio pairs the rounds, and shows a peer that wins", () => {
  const timing = (library, keys, samples) => ({ library, keys, samples, operation: "filter.add" });
  const timings = Object.entries({ short: [5, 50, 1], uuid: [20, 200, 20], url: [80, 800, 80] }).flatMap(
    ([keys, samples]) => [timing("pds", keys, [10, 100, 10]), timing("bloomfilter", keys, samples)],
  );
  expect(ratiosOf(timings).find(({ against }) => against === "bloomfilter")).toMatchObject({
    byKeys: { short: 0.5, uuid: 2, url: 8 },
    mean: 2,
  });
});

test("keys have the lengths that the docs state", () => {
  expect(["short", "uuid", "url"].map((kind) => makeKeys(kind, 1, 123_456)[0].length)).toEqual([11, 36, 75]);
});
