import { expect, test } from "vitest";
import { run } from "./run";

test("two-data-centres counts as one would", () => {
  expect(run("two-data-centres")).toMatch(/ 99725 visitors/);
});
