import { expect, test } from "vitest";
import { firstSightings } from "../src/compare/first-sightings";
import { generatedVisits } from "../src/compare/source";

test("generated visits hold every visitor, with repeats", () => {
  const visits = Buffer.concat(generatedVisits(100_000).chunks()).toString().trim().split("\n");
  expect([new Set(visits).size, visits.length]).toEqual([100_000, 150_000]);
  const firsts = Buffer.concat(generatedVisits(100_000).withoutRepeats().chunks()).toString();
  expect(firsts === `${[...new Set(visits)].join("\n")}\n`).toBe(true);
});

test("first sightings keep each line once, across chunks and line endings, and past their capacity", async () => {
  const long = "x".repeat(100_000);
  async function linesKept(texts, capacity) {
    const source = firstSightings({ name: "", chunks: () => texts.map((text) => Buffer.from(text)) }, capacity);
    let kept = "";
    for await (const chunk of source.chunks()) kept += chunk;
    return kept;
  }
  expect(await linesKept([`a\r\n\nb\na\n${long}\n`, `${long}\r\nb\r\nb\r\r\n读\n`], 5)).toBe(
    `a\r\nb\n${long}\nb\r\r\n读\n`,
  );
  expect(await linesKept(["a\nb\nc\nd\na\n"], 1)).toBe("a\nb\nc\nd\n");
});
