import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bundler } from "@pds/testing/bundle";
import { scratchFiles } from "@pds/testing/scratch";
import { expect, test } from "vitest";
import { JOB_NOTES } from "../src/report/job-notes";

const file = scratchFiles();
const programs = await bundler().entries("apps/bench/src/commands/*.ts", "apps/bench/src/processes/*.ts");

test("a quick run measures every part and writes a page that fetches nothing", () => {
  const out = file();
  const ballast = 300e6;
  execFileSync(process.execPath, [
    "--no-deprecation",
    // A child that took its peak memory from the benchmark's would report more than this.
    `--import=data:text/javascript,globalThis.ballast=Buffer.alloc(${ballast},1)`,
    join(programs, "commands/bench.main.js"),
    ...["--quick", "--keys", "short", "integer", "--out", out],
  ]);
  const { speed, figures, accuracy, memory } = JSON.parse(readFileSync(join(out, "results.json"), "utf8"));
  const racesWithout = (kind) =>
    speed.ratios.filter(({ byKeys }) => !(byKeys[kind] > 0)).map((ratio) => ratio.operation);
  expect(racesWithout("short")).toEqual(["sketch.addAll, Uint32Array", "filter.addAll, Uint32Array"]);
  expect(racesWithout("integer")).toEqual(["sketch union"]);
  expect(speed.ratios).toHaveLength(16);
  expect(new Set(accuracy.falsePositives.map(({ library }) => library)).size).toBe(4);
  expect(memory).toHaveLength(16);
  const peaks = figures.filter(({ job }) => job === "sqlite").map(({ value }) => /([\d.]+) MB/.exec(value)[1] * 1e6);
  expect(Math.max(...peaks)).toBeLessThan(ballast);

  const html = readFileSync(join(out, "report.html"), "utf8");
  expect(html.match(/class="wide"/g)).toHaveLength(5);
  expect(html).not.toMatch(/<script|src=|href="[^#]|NaN|undefined/);
  const text = html.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
  expect(text).toMatch(
    /Conclusions.*HyperLogLog counted 10,000.*speed of bloomfilter.*root-mean-square.*<h2 id="memory"/s,
  );
  for (const { title, about } of Object.values(JOB_NOTES)) expect(text).toContain(`<h3>${title}</h3>\n<p>${about}</p>`);
  expect(figures.filter(({ value }) => !text.includes(`<td>${value}</td>`))).toEqual([]);
  for (const [, anchor] of html.matchAll(/href="#(.*?)"/g)) expect(html).toContain(`id="${anchor}"`);
});
