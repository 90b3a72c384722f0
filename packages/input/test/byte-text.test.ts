import { isUtf8 } from "node:buffer";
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

test("a sequence is decoded just if it is UTF-8", () => {
  const wrong = [];
  for (let first = 0xc0; first <= 0xff; first++) {
    for (const second of [0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0]) {
      const bytes = Buffer.from([first, second, 0x80, 0xbf].slice(0, Math.min(4, Math.clz32(~first << 24))));
      const [character] = decode(`${bytes.toString("latin1")}\xff`);
      if (character !== (isUtf8(bytes) ? bytes.toString() : String.fromCharCode(0xdc00 + first))) wrong.push(bytes);
    }
  }
  expect(wrong).toEqual([]);
});
