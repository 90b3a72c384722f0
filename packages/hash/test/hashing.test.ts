import { execFileSync } from "node:child_process";
import { bundler } from "@pds/testing/bundle";
import { seeded } from "@pds/testing/random";
import { numbered, recorded } from "@pds/testing/vectors";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { murmur64a, xxhash64 } from "../src";
import { Engine } from "../src/engine";
import { webAssemblyKernel } from "../src/kernel";
import { INPUT_SIZE } from "../src/layout";
import { MurmurHasher } from "../src/murmur";
import { scriptKernel } from "../src/script-kernel";
import { murmur3Hashers } from "./murmur3-hashers";

const bundle = bundler();
fc.configureGlobal({ seed: 1, numRuns: 200 });

/** MurmurHash64A straight from its definition. */
function plainMurmur(bytes, seed) {
  const times = (x) => BigInt.asUintN(64, x * 0xc6a4a7935bd1e995n);
  const fold = (x) => x ^ (x >> 47n);
  const padded = Buffer.concat([bytes, Buffer.alloc(8)]);
  let h = seed ^ times(BigInt(bytes.length));
  for (let at = 0; at < bytes.length; at += 8) {
    const word = padded.readBigUInt64LE(at);
    h = times(h ^ (at + 8 <= bytes.length ? times(fold(times(word))) : word));
  }
  return fold(times(fold(h)));
}

function collect(hasher, path, input, into = []) {
  hasher[path](input, (hashes, count) => into.push(...new BigUint64Array(hashes.slice(0, 2 * count).buffer)));
  return into;
}

const awkwardText = fc.string({
  unit: fc.constantFrom("a", "\0", "\n", "é", "\u0100", "用", "😀", "\ud83d", "\ude00", "\uffff"),
  maxLength: 60,
  size: "max",
});
const anyItem = fc.oneof(
  fc.string({ maxLength: 90, size: "max" }),
  awkwardText,
  fc.uint8Array(),
  fc.integer(),
  fc.bigInt(),
);
const bytesOf = (item) => Buffer.from(item instanceof Uint8Array ? item : `${item}`);
const engines = {
  WebAssembly: new Engine(webAssemblyKernel()),
  JavaScript: new Engine(scriptKernel()),
};

describe.each(Object.entries(engines))("MurmurHash64A in %s", (_, engine) => {
  test("matches the hashes recorded from C", () => {
    for (const { seed, length, hash } of recorded("murmur64a")) {
      const hasher = new MurmurHasher(BigInt(`0x${seed}`), engine);
      const bytes = Uint8Array.from({ length }, (_, i) => 167 * i + 13);
      const expected = BigInt(`0x${hash}`);
      expect(hasher.hash(bytes)).toBe(expected);
      expect(plainMurmur(bytes, hasher.seed)).toBe(expected);
      expect(collect(hasher, "hashMany", [bytes])).toEqual([expected]);
      if (length > 1 && !bytes.includes(10)) expect(collect(hasher, "hashLines", bytes)).toEqual([expected]);
    }
  });

  test("equals the definition for any item and seed", () => {
    fc.assert(
      fc.property(anyItem, fc.bigInt(0n, 2n ** 64n - 1n), (item, seed) => {
        expect(new MurmurHasher(seed, engine).hash(item)).toBe(plainMurmur(bytesOf(item), seed));
      }),
      { numRuns: 3000 },
    );
  });

  test("hashes items longer than the kernel's memory", () => {
    const hasher = new MurmurHasher(7n, engine);
    const texts = [INPUT_SIZE / 3, INPUT_SIZE / 3 + 1].map((length) => "用".repeat(length));
    const buffers = [-1, 0, 1, INPUT_SIZE, INPUT_SIZE + 13].map((extra) => seeded(extra).bytes(INPUT_SIZE + extra));
    const items = ["a", ...texts, "b", ...buffers];
    const expected = items.map((item) => plainMurmur(bytesOf(item), 7n));
    expect(items.map((item) => hasher.hash(item))).toEqual(expected);
    expect(collect(hasher, "hashMany", items)).toEqual(expected);
  });
});

const hashers = Object.entries(engines).map(([name, engine]) => [name, new MurmurHasher(5n, engine)]);
describe.each([...hashers, ...murmur3Hashers(50n), ["xxhash64", await xxhash64(5n)]])(
  "the fast paths of %s",
  (_, hasher) => {
    const oneByOne = (items) => items.map((item) => hasher.hash(item));
    const linesOf = (bytes) =>
      bytes
        .toString("latin1")
        .split("\n")
        .map((line) => Buffer.from(line.replace(/\r$/, ""), "latin1"))
        .filter((line) => line.length > 0);

    test("a batch equals its items one by one", () => {
      fc.assert(
        fc.property(fc.array(fc.oneof(anyItem, awkwardText), { maxLength: 30 }), (items) => {
          expect(collect(hasher, "hashMany", items)).toEqual(oneByOne(items));
        }),
      );
      for (const unit of ["x", "用", "x".repeat(300)]) {
        const items = Array.from({ length: 5000 }, (_, i) => unit.repeat(i % 4) + i);
        expect(collect(hasher, "hashMany", new Set(items))).toEqual(oneByOne(items));
      }
    });

    test("surrogates do not pair across items", () => {
      const items = ["a\ud83d", "", "\ude00b", "c"];
      expect(collect(hasher, "hashMany", items)).toEqual(oneByOne(["a\ufffd", "", "\ufffdb", "c"]));
    });

    test("an iterator may hash, and may reuse its buffer", () => {
      function* items() {
        const reused = new Uint8Array(1);
        for (let i = 0; i < 50; i++) {
          yield `item${i}`;
          collect(hasher, "hashMany", ["other", "work"]);
          collect(hasher, "hashLines", Buffer.from("more\nwork"));
          yield i % 5 ? hasher.hash(i) : reused.fill(i);
        }
      }
      expect(collect(hasher, "hashMany", items())).toEqual(Array.from(items(), (item) => hasher.hash(item)));
    });

    test("an array's getters may hash batches of their own", () => {
      const inner = [Array(30).fill("another length"), Array.from({ length: 30 }, (_, i) => 7e9 + i)];
      for (const items of [numbered("item", 400), Array.from({ length: 400 }, (_, i) => i)]) {
        const get = (target, key) => {
          for (const batch of inner) collect(hasher, "hashMany", batch);
          return target[key];
        };
        expect(collect(hasher, "hashMany", new Proxy(items, { get }))).toEqual(items.map((item) => hasher.hash(item)));
      }
    });

    test("text of three bytes a character is hashed whole, at every length near the kernel's memory", () => {
      for (const length of [0, 1, 2, INPUT_SIZE / 6].map((extra) => INPUT_SIZE / 3 + extra)) {
        const text = "用".repeat(length);
        const parts = [text.slice(0, length >> 1), text.slice(length >> 1), text];
        const expected = parts.map((part) => hasher.hash(Buffer.from(part)));
        expect([hasher.hash(text), collect(hasher, "hashMany", parts)]).toEqual([expected[2], expected]);
      }
      const longest = "用".repeat(INPUT_SIZE / 2);
      expect(hasher.hash(`${longest.slice(1)}户`)).not.toBe(hasher.hash(longest));
    });

    test("a bad item is named, and those before it are delivered", () => {
      const good = [...Array(3000).keys(), Buffer.of(1), "last"];
      const delivered = [];
      expect(() => collect(hasher, "hashMany", [...good, null, "after"], delivered)).toThrow(/index 3002 .*got null/);
      expect(delivered).toEqual(oneByOne(good));
    });

    test("lines equal the items they hold, and are found where they are", () => {
      const check = (bytes) => {
        const found = [];
        hasher.hashLines(bytes, (_, count, spans, offset) => {
          for (let i = 0; i < count; i++)
            found.push(bytes.toString("latin1", offset + spans[2 * i], offset + spans[2 * i + 1]));
        });
        expect(found).toEqual(linesOf(bytes).map((line) => line.toString("latin1")));
        expect(collect(hasher, "hashLines", bytes)).toEqual(oneByOne(linesOf(bytes)));
      };
      fc.assert(
        fc.property(fc.array(fc.constantFrom(10, 13, 0, 97, 255), { size: "large" }), (bytes) =>
          check(Buffer.from(bytes)),
        ),
      );
      check(Buffer.from("a\n".repeat(20_000) + "\n".repeat(70_000) + "bc\r\n".repeat(20_000)));
      for (const length of [32_766, 32_767, 32_768, 32_769, 300_000]) {
        for (const end of ["", "\n", "\r\nz"]) check(Buffer.from(`${"x".repeat(length)}${end}`));
      }
    });

    test("42, 42n, its text and its bytes are one item", () => {
      expect(new Set(oneByOne([42, 42n, "42", Buffer.from("42")])).size).toBe(1);
      expect(oneByOne([-0, 1.5, 1e-7])).toEqual(oneByOne(["0", "1.5", "1e-7"]));
    });

    test("bad items and collections are refused", () => {
      for (const item of [null, undefined, true, {}, ["a"], new Uint16Array(1), new ArrayBuffer(1), Symbol()]) {
        expect(() => hasher.hash(item)).toThrow(TypeError);
      }
      for (const item of [Number.NaN, Infinity, -Infinity, 2 ** 53, -1e300])
        expect(() => hasher.hash(item)).toThrow(RangeError);
      expect(() => collect(hasher, "hashMany", "abc")).toThrow(TypeError);
    });
  },
);

test("XXH64 gives its published values", async () => {
  const hasher = await xxhash64();
  expect([hasher.hash(""), hasher.hash("abc")]).toEqual([0xef46db3751d8e999n, 0x44bc2cf5ad770999n]);
});

test("seeds are unsigned 64-bit bigints", async () => {
  expect(murmur64a()).toMatchObject({ algorithm: "murmur64a", seed: 0xadc83b19n });
  expect(() => murmur64a(1)).toThrow(TypeError);
  expect(() => murmur64a(-1n)).toThrow(RangeError);
  await expect(xxhash64(2n ** 64n)).rejects.toThrow(RangeError);
});

test("without WebAssembly murmur64a works and xxhash64 says why it does not", async () => {
  const program = await bundle.program(`import { murmur64a, xxhash64 } from "@pds/hash";
    delete globalThis.WebAssembly;
    xxhash64().catch((error) => console.log(murmur64a().hash("abc").toString(), error.message));`);
  const output = execFileSync(process.execPath, [program], { encoding: "utf8" });
  expect(output).toContain(`${murmur64a().hash("abc")} xxhash64 needs WebAssembly`);
});
