import { spawnSync } from "node:child_process";
import { murmur64a } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { seeded } from "@pds/testing/random";
import { expect, test } from "vitest";
import { Groups } from "../src/aggregating/groups";
import { Sketches } from "../src/aggregating/sketches";
import { COMMAND, pds, printed } from "./pds";

const TABLE = "u,land,kind\n1,dk,tv\n2,dk,=pc\n3,dk,=pc\n3,d,z\n";

test("several --by columns each have their own name and their own cell", async () => {
  const args = ["count", "--column", "u", "--by", "land", "--by", "kind"];
  expect(await pds(args, TABLE)).toEqual(printed("land\tkind\tcount\nd\tz\t1\ndk\t'=pc\t2\ndk\ttv\t1\n"));
  expect(JSON.parse((await pds([...args, "--json"], TABLE)).stdout)[1]).toEqual({
    land: "dk",
    kind: "=pc",
    count: 2,
    lower: 2,
    upper: 3,
  });
  expect((await pds(["count", "--by", "land", "--by", "count", "--json"], TABLE)).status).toBe(2);
});

test("of any other repeated option the last wins, with a warning", async () => {
  expect(
    await pds(["count", "--column", "kind", "--delimiter", ";", "--delimiter", ",", "--no-header", "--header"], TABLE),
  ).toEqual({
    status: 0,
    stdout: "3\n",
    stderr: expect.stringMatching(
      /^pds: warning: --delimiter is given more.*\npds: warning: --no-header and --header.*\n$/,
    ),
  });
});

test("each group counts as a sketch of its own does", async () => {
  const random = seeded(1);
  const sketches = new Map();
  const rows = Array.from({ length: 50_000 }, () => {
    const [group, day, user] = [
      `g${random.below(1 + random.below(3000))}`,
      `2026-10-0${1 + random.below(3)}`,
      random.below(40),
    ];
    const name = `${group}\t${day}`;
    sketches.set(name, sketches.get(name) ?? new HyperLogLog());
    sketches.get(name).add(user);
    return `${user},${group},${day}\n`;
  });
  const expected = [...sketches].map(([name, sketch]) => `${name}\t${sketch.count()}\n`).sort();
  expect(await pds(["count", "--column", "u", "--by", "g", "--per", "day"], `u,g,time\n${rows.join("")}`)).toEqual(
    printed(`group\tperiod\tcount\n${expected.join("")}`),
  );
});

test("hashes that wait and are sorted give the sketches that adding one by one does", () => {
  const sketches = new Sketches(12);
  const plain = Array.from({ length: 50 }, () => new HyperLogLog({ precision: 12 }));
  for (let item = 0; item < 600_000; item++) {
    const group = item < plain.length ? item : Math.clz32(item % 100_000);
    const [low, high] = murmur64a().hashOne(item);
    sketches.add(group, low, high);
    plain[group].add(item);
  }
  sketches.flush();
  expect(plain.filter((sketch, group) => !sketch.equals(sketches.of(group)))).toEqual([]);
});

test("names of one hash stay apart, and groups end at their limit", () => {
  const [groups, bytes] = [new Groups(), Buffer.from("abab")];
  expect(
    [
      [0, 1],
      [1, 2],
      [0, 2],
      [2, 3],
    ].map(([start, end]) => groups.numberOf(bytes, start, end, 7, 0)),
  ).toEqual([0, 1, 2, 0]);
  expect(() => {
    for (let period = 1; ; period++) groups.numberOf(bytes, 0, 0, 0, period);
  }).toThrow(/limit of 5,000,000/);
  expect(groups.count).toBe(5_000_000);
});

test("groups that would fill the heap get one line, and not V8's fatal error", () => {
  const input = `u,g\n${Array.from({ length: 1_000_000 }, (_, i) => `${i},${i >> 1}\n`).join("")}`;
  const args = ["--max-old-space-size=48", COMMAND, "count", "--column", "u", "--by", "g"];
  const { status, stderr } = spawnSync(process.execPath, args, { input, encoding: "utf8" });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^pds: \d+ groups .*Node's memory[^\n]*\n$/)]);
});
