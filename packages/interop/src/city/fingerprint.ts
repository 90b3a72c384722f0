// Google's Fingerprint2011, which BigQuery's sketches use.
import { messageFor, murmurOfMessage } from "@pds/hash/internal";
import { joinBy, longHash, MOST_SHORT_BYTES, type Variant } from "./long-hash";
import { plus, type Word, word, wordAt } from "./words";

// Marked as pure, so that a bundle which never hashes this way drops them.
const K0 = /* @__PURE__ */ word(0xa5b85c5e, 0x198ed849);
const K1 = /* @__PURE__ */ word(0x8d58ac26, 0xafe12e47);
const K2 = /* @__PURE__ */ word(0xc47b6e9e, 0x3a970ed3);
const MULTIPLIER = /* @__PURE__ */ word(0xc6a4a793, 0x5bd1e995);
const MURMUR_SEED = /* @__PURE__ */ word(0xec9b9ee6, 0x8cf8f8dd);

function join(a: Word, b: Word): Word {
  return joinBy(MULTIPLIER, b, a);
}

const FINGERPRINT: Variant = { k0: K0, k1: K1, k2: K2, rotations: [51, 23], join };

function shortHash(): Word {
  const halves = murmurOfMessage(MURMUR_SEED.low, MURMUR_SEED.high);
  return word(halves[1], halves[0]);
}

export function fingerprint2011(data: string | Uint8Array): Word {
  const message = messageFor(data);
  const { view, length } = message;
  const body = length > MOST_SHORT_BYTES ? longHash(message, FINGERPRINT) : shortHash();
  const first = length >= 8 ? wordAt(view, 0) : K0;
  const last = length > 8 ? wordAt(view, length - 8) : K0;
  const hash = join(plus(body, last), first);
  // It never gives 0 or 1, which lose 2.
  return hash.high === 0 && hash.low >>> 1 === 0 ? word(-1, hash.low - 2) : hash;
}
