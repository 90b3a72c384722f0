import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { bundler } from "@pds/testing/bundle";
import { mostHits } from "@pds/testing/random";
import { scratchFiles } from "@pds/testing/scratch";
import { numbered } from "@pds/testing/vectors";
import { expect, onTestFinished, test } from "vitest";
import { conclusionsOf } from "../src/compare/conclusions";
import { DEFAULT_REPORT } from "../src/compare/report-file";
import { formatRows } from "../src/compare/table";
import { estimateSet } from "../src/sizing/estimates";

const file = scratchFiles();
const programs = await bundler().entries("apps/bench/src/commands/compare.main.ts");
const folder = dirname(file());
const start = (args, input?, flags = []) =>
  spawnSync(process.execPath, [...flags, join(programs, "compare.main.js"), ...args], {
    input,
    encoding: "utf8",
    cwd: folder,
  });
const users = numbered("user", 100_000);

test("a file with a BOM, CRLF and repeats gives measured rows", () => {
  const [input, report] = [file(`\ufeff${[...users, "", ...users].join("\r\n")}`), file()];
  const { stdout, stderr } = start(["--report", report, input, "--json"]);
  expect(stderr.trim()).toBe(`Wrote ${report}`);
  expect(readFileSync(report, "utf8")).toContain("counted 100,000 distinct items (0.28% too low)");
  const [set, bitmap, sketch, ...filters] = JSON.parse(stdout);
  expect([set.answer, sketch.answer, bitmap.note]).toEqual([100_000, 99_725, expect.stringContaining("integer")]);
  expect(set.memoryBytes).toBeGreaterThan(100_000 * 40);
  expect(sketch.memoryBytes).toBeGreaterThan(12_288);
  expect(sketch.memoryBytes).toBeLessThan(13_500);
  expect(filters.map(({ structure }) => structure).slice(3)).toEqual(["cuckoo filter 1%", "ribbon filter 1%"]);
  const [cuckoo, ribbon] = filters.slice(3);
  expect([cuckoo.answer, ribbon.answer]).toEqual([100_000, 100_000]);
  // Fingerprints of 7 bits take 9 / 0.93 in slots, and 7 in a ribbon. Neither the repeats nor the build are in that.
  expect([cuckoo, ribbon].map(({ memoryBytes }) => Math.round((8 * memoryBytes) / 100_000))).toEqual([10, 7]);
  for (const [i, rate] of [0.1, 0.01, 0.001, 0.01, 0.01].entries()) {
    expect(filters[i].falsePositiveRate).toBeGreaterThan(rate / 2);
    expect(filters[i].falsePositiveRate * 500_000).toBeLessThan(mostHits(500_000, rate));
  }
  for (const bloom of filters.slice(0, 3)) expect(bloom.memoryBytes / bloom.savedBytes).toBeCloseTo(1, 1);
});

test("standard input of integer ids fills the bitmap too, with either hasher", () => {
  const { stdout } = start(["-", "--hash", "xxhash64", "--report"], "5\n70000\n5\n0\n");
  expect(stdout).toMatch(/exact bitmap .* 8.75 KB +3 +none/);
  expect(stdout).toMatch(/HyperLogLog .* 3 +none/);
  expect(stdout).toMatch(/cuckoo filter 1% .* 3 .*false pos.*\n +ribbon filter 1% .* 3 .*false pos/);
  const report = join(realpathSync(folder), DEFAULT_REPORT);
  expect(stdout).toMatch(/\n\nHyperLogLog counted 3 .*\nTo tell .*\nA bitmap did both exactly .*\n\nWrote /);
  expect(stdout.endsWith(`Wrote ${report}\n`)).toBe(true);
  expect(readFileSync(report, "utf8")).toMatch(/standard input, 3 distinct items.*Node \d.*xxhash64/s);
});

test("where a Set does not fit, the sketches go on", () => {
  const { stdout } = start([file(numbered("x".repeat(100), 400_000).join("\n"))], "", [
    "--max-old-space-size=50",
    "--max-semi-space-size=4",
  ]);
  expect(stdout).toContain("No exact Set: it would not fit");
  expect(stdout).toMatch(/counted about .* an exact Set could not hold them/);
  for (const kind of ["Bloom", "cuckoo", "ribbon"]) expect(stdout).toMatch(new RegExp(`${kind} filter 1% .*false pos`));
  expect(stdout.match(/(cuckoo|ribbon) filter 1% .* 400,000 /g)).toHaveLength(2);
});

test.each([
  [file(undefined, "gone"), /^\S+gone: no such file or directory\n$/],
  [file("\n\r\n"), /^\S+: it is empty\n$/],
])("%s gets one clear line", (path, message) => {
  expect(start([path])).toMatchObject({ status: 1, stdout: "", stderr: expect.stringMatching(message) });
});

test("a data file after --report is refused before anything is measured", () => {
  const urls = file("https://example.com/\n");
  expect(start(["--report", urls])).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/put it first/),
  });
  expect(readFileSync(urls, "utf8")).toBe("https://example.com/\n");
});

test("a size's rows reach a pipe before the next size is measured", async () => {
  const child = spawn(process.execPath, [join(programs, "compare.main.js")]);
  onTestFinished(() => void child.kill());
  const [[said], [printed]] = await Promise.all([once(child.stderr, "data"), once(child.stdout, "data")]);
  expect(`${said}`).toMatch(/^Comparing on 1,000, /);
  expect(`${printed}`).toMatch(/^distinct .*\n1,000 +exact Set.*ribbon filter/s);
  expect(`${printed}`).not.toContain("10,000,000");
});

test("a reader that leaves early gets no stack trace, and the report is still written", async () => {
  const report = file();
  const child = spawn(process.execPath, [join(programs, "compare.main.js"), "--capacity", "50M", "--report", report]);
  child.stdout.destroy();
  const [said, [status]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  expect([said, status]).toEqual([expect.stringMatching(/^Comparing on .*\n$/), 0]);
  expect(readFileSync(report, "utf8")).toContain("At your size");
});

function expectNearComputed(set, keyLength) {
  const { memoryBytes } = estimateSet({ items: set.answer, errorRate: 0.1, keyLength });
  // The heap drifts by some 300 KB in the 16 MB that are measured.
  expect(Math.abs(memoryBytes / set.memoryBytes - 1)).toBeLessThan(0.02);
}

test("a capacity and a rate are measured as given, and a Set of short keys is near a computed one", () => {
  const rows = JSON.parse(start(["--capacity", "70k", "--error-rate", "0.07%", "--json"]).stdout);
  const filters = ["Bloom", "cuckoo", "ribbon"].map((kind) => `${kind} filter 0.07%`);
  expect(rows.map(({ structure }) => structure)).toEqual(["exact Set", "exact bitmap", "HyperLogLog", ...filters]);
  expect(rows.filter((row) => row.computed || row.distinct !== 70_000)).toEqual([]);
  for (const row of rows.slice(3)) expect(row.falsePositiveRate * 500_000).toBeLessThan(mostHits(500_000, 0.0007));
  expectNearComputed(rows[0], 5);
});

test("a rate too low to measure is a number of false positives, and a Set of long keys is near a computed one", () => {
  const keys = Array.from({ length: 70_000 }, (_, i) => `${i}`.padStart(36, "k"));
  const report = file();
  const rows = JSON.parse(start([file(keys.join("\n")), "--error-rate", "1e-12", "--json", "--report", report]).stdout);
  expect(formatRows(rows, true)).toMatch(/^ +Bloom filter .* 0 in 500k false pos/m);
  expect(conclusionsOf(rows).join()).toContain("with 0 false positives in 500,000 queries");
  expect(readFileSync(report, "utf8")).toContain("too few in 500,000 queries to chart");
  expectNearComputed(rows[0], 36);
});

test("what is too large to measure is computed, and says so", () => {
  const report = file();
  const { stdout } = start(["--capacity", "50M", "--error-rate", "0.1%", "--report", report]);
  expect(stdout.match(/ computed$/gm)).toHaveLength(6);
  expect(stdout).toMatch(/Bloom filter 0.1% +89.9 MB .* 0.100% false pos/);
  expect(stdout).toMatch(/HyperLogLog would count 50,000,000 .*\n.*Bloom filter would take 89.9 MB/);
  expect(readFileSync(report, "utf8")).toMatch(
    /value="50,000,000".*value="0.1%".*computed for 50,000,000 visitors.*<td>computed</s,
  );

  const rows = JSON.parse(start(["--capacity", "1,000,001", "--error-rate", "10%", "--json"]).stdout);
  expect(rows.filter(({ computed }) => computed).map(({ structure }) => structure)).toEqual(["exact Set"]);
});

test.each([
  [["--capacity", "lots"], /--capacity.*Write a whole number/],
  [["--capacity", "0"], /--capacity.*from 1 to/],
  [["--error-rate", "5"], /--error-rate.*For 5 in a hundred, write 5%/],
  [["--error-rate", "60%"], /--error-rate.*Write a rate from 1e-12 to 50%\.$/m],
  [["--capacity", "1M", "urls.txt"], /a file or --capacity, not both/],
])("%j is refused at once", (args, message) => {
  expect(start(args)).toMatchObject({ status: 1, stdout: "", stderr: expect.stringMatching(message) });
});
