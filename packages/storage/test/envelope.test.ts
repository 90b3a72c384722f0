import { crc32 } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { coded, expectDamageRefused, resealed } from "../../../testing/errors";
import { float64, fromBase64, readFloat64, readVarint, seal, toBase64, unseal, varint } from "../src/internal";

fc.configureGlobal({ seed: 1 });
const standard = { algorithm: "murmur64a", seed: 0xadc83b19n };
const other = { algorithm: "xxhash64", seed: 2n ** 64n - 2n };

test("the envelope is 11 bytes around the payload, with zlib's checksum", () => {
  fc.assert(
    fc.property(fc.uint8Array(), (payload) => {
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
      expect([readVarint(reader), readFloat64(reader), reader.remaining]).toEqual([whole, real, rest.length]);
    }),
  );
});

test("damage is refused", () => {
  expectDamageRefused(seal("HyperLogLog", other, [[1, 2, 3]]), (bytes) => unseal(bytes, "HyperLogLog", other));
  const endless = unseal(seal("HyperLogLog", standard, [Array(200).fill(255)]), "HyperLogLog", standard);
  expect(() => readVarint(endless)).toThrow(coded("PDS_CORRUPT"));
  expect(() => fromBase64("not base64!")).toThrow(coded("PDS_CORRUPT"));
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
