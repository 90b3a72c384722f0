// CityHash64 as of release 1.0.2, which ClickHouse keeps. Later releases give other values.

import { type Message, messageFor } from "@pds/hash/internal";
import { joinBy, longHash, MOST_SHORT_BYTES, mix, type Variant } from "./long-hash";
import { minus, plus, rotate, times, type Word, word, wordAt, xor } from "./words";

// Marked as pure, so that a bundle which never hashes this way drops them.
const K0 = /* @__PURE__ */ word(0xc3a5c85c, 0x97cb3127);
const K1 = /* @__PURE__ */ word(0xb492b66f, 0xbe98f273);
const K2 = /* @__PURE__ */ word(0x9ae16a3b, 0x2f90404f);
const K3 = /* @__PURE__ */ word(0xc949d7c7, 0x509e6557);
const MULTIPLIER = /* @__PURE__ */ word(0x9ddfea08, 0xeb382d69);

function join(a: Word, b: Word): Word {
  return joinBy(MULTIPLIER, a, b);
}

const CITY: Variant = { k0: K0, k1: K1, k2: K2, rotations: [21, 44], join };

function hashTo3Bytes({ view, length }: Message): Word {
  const front = word(0, view.getUint8(0) + 256 * view.getUint8(length >> 1));
  const back = word(0, length + 4 * view.getUint8(length - 1));
  return times(mix(xor(times(front, K2), times(back, K3))), K2);
}

function hashTo8Bytes({ view, length }: Message): Word {
  const first = view.getInt32(0, true);
  const timesEight = word(first >>> 29, first << 3);
  return join(plus(word(0, length), timesEight), word(0, view.getInt32(length - 4, true)));
}

function hashTo16Bytes({ view, length }: Message): Word {
  const last = wordAt(view, length - 8);
  return xor(join(wordAt(view, 0), rotate(plus(last, word(0, length)), length)), last);
}

function hashTo32Bytes({ view, length }: Message): Word {
  const first = times(wordAt(view, 0), K1);
  const second = wordAt(view, 8);
  const last = times(wordAt(view, length - 8), K2);
  const lastButOne = times(wordAt(view, length - 16), K0);
  return join(
    plus(plus(rotate(minus(first, second), 43), rotate(last, 30)), lastButOne),
    plus(minus(plus(first, rotate(xor(second, K3), 20)), last), word(0, length)),
  );
}

export function cityHash64(data: string | Uint8Array): Word {
  const message = messageFor(data);
  const { length } = message;
  if (length > MOST_SHORT_BYTES) return longHash(message, CITY);
  if (length > 16) return hashTo32Bytes(message);
  if (length > 8) return hashTo16Bytes(message);
  if (length > 3) return hashTo8Bytes(message);
  return length > 0 ? hashTo3Bytes(message) : K2;
}
