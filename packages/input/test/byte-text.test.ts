import fc from "fast-check";
import { expect, test } from "vitest";
import { decode, toByteText } from "../src";

test("decoding keeps the UTF-8 among stray bytes, and gives each of those a character of its own", () => {
  const stray = fc.constantFrom("\x80", "\xff", "\xc3", "\xe4\xb8", "\xc0\x80", "\xed\xa0\x80", "\xf0\x9f\x98");
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.string({ unit: "binary", minLength: 1 }), stray)), (parts) => {
      const standIns = (bytes) => bytes.replace(/./gs, (byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0)));
      const decoded = decode(parts.map(([text, bytes]) => toByteText(text) + bytes).join(""));
      expect(decoded).toBe(parts.map(([text, bytes]) => text + standIns(bytes)).join(""));
    }),
    { seed: 1 },
  );
});
