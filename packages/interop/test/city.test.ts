import { recorded } from "@pds/testing/vectors";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cityHash64 } from "../src/city/city-hash";
import { fingerprint2011 } from "../src/city/fingerprint";
import { minus, plus, rotate, times, word } from "../src/city/words";
import { javaItems } from "./recordings";

const bigintOf = ({ high, low }) => (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
const wordOf = (value) => word(Number(value >> 32n), Number(value & 0xffffffffn));

const HASHES = [
  ["bigquery", fingerprint2011],
  ["clickhouse", cityHash64],
];

test.each(HASHES)("the hash of %s is the recorded one at every length", (name, hash) => {
  const { items, hex } = recorded(name, "hashes");
  expect(javaItems(items).map((item) => bigintOf(hash(item)).toString(16).padStart(16, "0"))).toEqual(hex);
});

test.each(HASHES)("the hash of %s takes text as its UTF-8, however long", (_, hash) => {
  for (const character of ["a", "é", "访", "😀", "\ud800"]) {
    for (const length of [1, 11, 32, 33, 65_536, 65_537]) {
      const text = character.repeat(length);
      expect(hash(text)).toEqual(hash(Buffer.from(` ${text}`).subarray(1)));
    }
  }
});

test("words wrap as bigints do", () => {
  const words = fc.bigInt(0n, 2n ** 64n - 1n);
  const rotations = fc.integer({ min: 1, max: 63 }).filter((bits) => bits !== 32);
  const agrees = (a, b, bits) => {
    const ours = [...[plus, minus, times].map((operate) => operate(wordOf(a), wordOf(b))), rotate(wordOf(a), bits)];
    const plain = [a + b, a - b, a * b, (a >> BigInt(bits)) | (a << BigInt(64 - bits))];
    expect(ours.map(bigintOf)).toEqual(plain.map((value) => BigInt.asUintN(64, value)));
  };
  fc.assert(fc.property(words, words, rotations, agrees), { seed: 1, numRuns: 2000 });
});
