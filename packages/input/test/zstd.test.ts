import { readFileSync } from "node:fs";
import { seeded } from "@pds/testing/random";
import { expect, test } from "vitest";
import { column, read } from "./reading";

// (echo id; seq 20000) | zstd -19
const packed = readFileSync(new URL("fixtures/ids.csv.zst", import.meta.url));
const ids = Array.from({ length: 20_000 }, (_, i) => `${i + 1}`);
const skippable = Buffer.from("502a4d180400000001020304", "hex");

test("a file gives its rows", async () => {
  expect(await column(packed, "id")).toEqual([ids, []]);
});

test("frames follow one another across reads, also after one that is to be skipped", async () => {
  const copies = Math.ceil(2 ** 21 / packed.length);
  const { keys } = await read(Buffer.concat([skippable, ...Array(copies).fill(packed)]), {
    column: ["id"],
    where: [{ column: "id", expected: "20000", isNegated: false }],
  });
  expect(keys).toHaveLength(copies);
});

test("data that is cut short, altered or followed by more is refused", async () => {
  const random = seeded(1);
  const altered = Array.from({ length: 20 }, () => {
    const bytes = Buffer.from(packed);
    bytes[8 + random.below(bytes.length - 8)] ^= 1 << random.below(8);
    return bytes;
  });
  const cut = [5, 500, packed.length - 4, packed.length - 1].map((length) => packed.subarray(0, length));
  for (const bytes of [...altered, ...cut, Buffer.concat([packed, Buffer.from("more text\n")])]) {
    await expect(read(bytes, { encoding: "utf-8" })).rejects.toThrow(/zstd data is damaged/);
  }
});
