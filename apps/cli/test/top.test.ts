import { readFileSync } from "node:fs";
import { TopK } from "@pds/frequency";
import { scratchFiles } from "@pds/testing/scratch";
import { numbered } from "@pds/testing/vectors";
import fc from "fast-check";
import { expect, test } from "vitest";
import { itemOf, keyOf } from "../src/aggregating/top-items";
import { lines, pds, printed, refused, spawnPds } from "./pds";

const file = scratchFiles();
const exactly = (count) => ({ count, lower: count, upper: count });

test("lists the most frequent first, ten unless told", async () => {
  expect(spawnPds(["top"], "b\nc\na\nc\n")).toEqual(printed("item\tcount\nc\t2\na\t1\nb\t1\n"));
  expect(await pds(["top", "--limit", "1", "--ignore-case"], "b\nÉ\né\n")).toEqual(printed("item\tcount\né\t2\n"));
  expect(JSON.parse((await pds(["top", "--json"], lines(...numbered("", 2000)))).stdout)).toHaveLength(10);
  expect([await pds(["top"]), await pds(["top", "--json"])]).toEqual([printed("item\tcount\n"), printed("[]\n")]);
  expect(await pds(["top", "--limit", "1M"])).toEqual(refused(2, /--limit/));
});

test("several columns go under their own names", async () => {
  const table = "a,count\nx\ty,z\nx,y\tz\nx,y\tz\n";
  const args = ["top", "--delimiter", ",", "--column", "a", "--column"];
  expect(await pds([...args, "2"], table)).toEqual(printed("a\t2\tcount\nx\ty\\tz\t2\nx\\ty\tz\t1\n"));
  expect(JSON.parse((await pds([...args, "2", "--json"], table)).stdout)[0]).toEqual({
    a: "x",
    2: "y\tz",
    ...exactly(2),
  });
  expect(await pds([...args, "count", "--json"], table)).toEqual(refused(2, /"count" of its own/));
});

test("keys stay distinct and stay text, also once saved and merged", async () => {
  const keys = ["\xe9", "\xe8", "\xef\xbf\xbd", "\xf4\x8f\xbb\xa9", "a\tb", "a\\tb", "=1+1", "\x1b[2J"];
  const input = Buffer.from(lines(...keys.flatMap((key, i) => Array(keys.length - i).fill(key))), "latin1");
  const cells = ["\\udce9", "\\udce8", "\ufffd", "\u{10fee9}", "a\\tb", "a\\\\tb", "'=1+1", "\\u001b[2J"];
  const [a, b] = [file(), file()];
  expect(await pds(["top", "--save", a], input)).toEqual({
    ...printed(lines("item\tcount", ...cells.map((cell, i) => `${cell}\t${keys.length - i}`))),
    stderr: expect.stringMatching(/^pds: warning: [^\n]*--encoding[^\n]*\n$/),
  });
  await pds(["top", "--save", b, "--limit", "1"], input);
  expect(await pds(["merge", a, a, b])).toEqual(printed(""));
  const items = ["\udce9", "\udce8", "\ufffd", "\u{10fee9}", ...keys.slice(4)];
  expect(JSON.parse((await pds(["inspect", a, "--json"])).stdout).top).toEqual(
    items.map((item, i) => ({ item, ...exactly(2 * (keys.length - i)) })),
  );
  expect((await pds(["inspect", a, "--limit", "1"])).stdout).toMatch(
    /\n\nitem\tcount\tlower\tupper\n\\udce9\t16\t16\t16\n$/,
  );
});

test("any bytes come back from their item, which is well-formed text", () => {
  const piece = fc.constantFrom(..."a\xf4\x8f\xba\xbb\x80\xed\xb2\xe9", "\xf4\x8f\xba\x80", "\xf0\x9f\x92\xa9");
  fc.assert(
    fc.property(fc.string({ unit: piece }), (key) => {
      expect(keyOf(Buffer.from(itemOf(key)).toString())).toBe(key);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("a saved sketch is the library's", async () => {
  const saved = file();
  await pds(["top", "--save", saved], "搜索\n42\n42\n");
  const own = new TopK({ k: 1000 });
  own.addAll(["搜索", 42, 42]);
  expect(TopK.fromBytes(readFileSync(saved)).equals(own)).toBe(true);
});

test("estimates are warned of, and their bounds hold", async () => {
  const late = [...Array(900).fill("first"), ...Array(500).fill("second")];
  const { stdout, stderr } = await pds(
    ["top", "--limit", "2", "--json"],
    [...numbered("", 30_000), ...late].join("\n"),
  );
  const [first, second] = JSON.parse(stdout);
  expect([first.item, second.item]).toEqual(["first", "second"]);
  expect([first.lower < 900, first.upper >= 900, second.lower < 500, second.upper >= 500]).not.toContain(false);
  expect(stderr).toMatch(/^pds: warning: 2 count\(s\) are estimates, and may be off by up to \d\.[^\n]*\n$/);
});

test("a ranking that may have missed an item is warned of, though its counts are exact", async () => {
  const twice = numbered("", 3000).flatMap((item) => [item, item]);
  const { stdout, stderr } = await pds(["top", "--limit", "1"], lines(...twice, "late", "late", "late"));
  expect(stdout).toMatch(/\t2\n$/);
  expect(stderr).toMatch(/^pds: warning: the ranking is not certain: .* up to 4 times\n$/);
});
