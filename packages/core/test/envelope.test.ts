import { crc32 } from "node:zlib";
import { coded, expectDamageRefused, resealed } from "@pds/testing/errors";
import fc from "fast-check";
import { expect, test } from "vitest";
import { float64, fromBase64, seal, toBase64, unseal, varint } from "../src";
import { KIND_IDS } from "../src/saved/kinds";

fc.configureGlobal({ seed: 1 });
const standard = { algorithm: "murmur64a", seed: 0xadc83b19n };
const other = { algorithm: "xxhash64", seed: 2n ** 64n - 2n };

test("the envelope is 11 bytes around the payload, with zlib's checksum", () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 100, size: "max" }), (payload) => {
      const bytes = seal("BloomFilter", standard, [payload]);
      expect(bytes.subarray(0, -4)).toEqual(Buffer.from([0x89, 0x50, 0x44, 0x53, 1, 2, 1, ...payload]));
      expect(bytes.readUInt32LE(bytes.length - 4)).toBe(crc32(bytes.subarray(0, -4)));
    }),
  );
});

test("fields and base64 come back as they went in", () => {
  fc.assert(
    fc.property(fc.maxSafeNat(), fc.double(), fc.uint8Array({ size: "xlarge" }), (whole, real, rest) => {
      const bytes = seal("HyperLogLog", other, [varint(whole), float64(real), rest]);
      expect(toBase64(bytes)).toBe(bytes.toString("base64"));
      const reader = unseal(fromBase64(toBase64(bytes)), "HyperLogLog", other);
      expect([reader.varint(), reader.float64(), reader.remaining]).toEqual([whole, real, rest.length]);
    }),
  );
});

test("damage is refused", () => {
  expectDamageRefused(seal("HyperLogLog", other, [[1, 2, 3]]), (bytes) => unseal(bytes, "HyperLogLog", other));
  const endless = unseal(seal("HyperLogLog", standard, [Array(200).fill(255)]), "HyperLogLog", standard);
  expect(() => endless.varint()).toThrow(coded("PDS_CORRUPT"));
  expect(() => fromBase64("not base64!")).toThrow(coded("PDS_CORRUPT"));
  expect([...fromBase64("\ufeffAQI=\r\n")]).toEqual([1, 2]);
});

test("what cannot be opened is explained", () => {
  const bytes = seal("HyperLogLog", other, []);
  const open = (data) => () => unseal(data, "HyperLogLog", standard);
  expect(open(bytes)).toThrow(coded("PDS_INCOMPATIBLE", /xxhash64\(0xfffffffffffffffen\), not murmur64a.*hasher/));
  expect(() => unseal(bytes, "BloomFilter", other)).toThrow(
    coded("PDS_INCOMPATIBLE", /HyperLogLog, not a BloomFilter/),
  );
  expect(open(Buffer.from(bytes.toString()))).toThrow(coded("PDS_CORRUPT", /UTF-8/));
  expect(open(Buffer.from("HYLL...."))).toThrow(coded("PDS_CORRUPT", /Redis/));
  expect(open(resealed(bytes.with(4, 2)))).toThrow(coded("PDS_UNSUPPORTED_VERSION", /version 2/));
  expect(open(resealed(bytes.with(5, 99)))).toThrow(coded("PDS_UNSUPPORTED_VERSION"));
});

test("a structure may have no hasher, and is never taken for one that has", () => {
  const bytes = seal("HyperLogLog", undefined, [[7]]);
  expect([...bytes.subarray(4, -4)]).toEqual([1, 1, 0, 7]);
  expect(unseal(bytes, "HyperLogLog", undefined).byte()).toBe(7);
  expect(() => unseal(bytes, "HyperLogLog", standard)).toThrow(coded("PDS_UNSUPPORTED_VERSION", /without a hash/));
  expect(() => unseal(seal("HyperLogLog", standard, []), "HyperLogLog", undefined)).toThrow(
    coded("PDS_UNSUPPORTED_VERSION", /with a hash/),
  );
  expect(() => unseal(resealed(bytes.with(6, 99)), "HyperLogLog", standard)).toThrow(/unknown hash \(id 99\)/);
});

test("released kinds keep their ids, and no two kinds share one", () => {
  const released = { HyperLogLog: 1, BloomFilter: 2, ScalableBloomFilter: 3, WindowedBloomFilter: 4, SeenHistory: 5 };
  expect(KIND_IDS).toMatchObject(released);
  expect(new Set(Object.values(KIND_IDS)).size).toBe(Object.keys(KIND_IDS).length);
});

test("each hash keeps its id, and its default seed is left out", () => {
  const hashBytes = (algorithm, seed) => [...seal("HyperLogLog", { algorithm, seed }, []).subarray(6, -4)];
  expect([hashBytes("xxhash64", 0n), hashBytes("murmur3", 0n)]).toEqual([[2], [3]]);
  expect(hashBytes("murmur3", 9001n)).toEqual([0x83, 0x29, 0x23, 0, 0, 0, 0, 0, 0]);
});

test("a payload is read to its end and no further", () => {
  const reader = unseal(seal("BloomFilter", standard, [[1, 2]]), "BloomFilter", standard);
  expect(() => reader.bytes(3)).toThrow(coded("PDS_CORRUPT"));
  expect(() => reader.expectEnd()).toThrow(coded("PDS_CORRUPT"));
  expect([...reader.bytes(2)]).toEqual([1, 2]);
  reader.expectEnd();
  expect(() => reader.byte()).toThrow(coded("PDS_CORRUPT"));
});
