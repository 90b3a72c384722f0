// The form in which a sketch goes to and from other systems' formats.
import { describe, MAX_THETA, refusal, type ThetaHashes } from "@pds/core";
import type { Hasher } from "@pds/hash";
import { allocateList, countOf, isBelow } from "./hash-list";
import { DEFAULT_PRECISION, MAX_PRECISION } from "./options";
import { Sample } from "./sample";

/** All that a sketch knows of its items. */
export interface ThetaEntries extends ThetaHashes {
  /** What hashed the items. */
  readonly hasher: Hasher;
}

export function entriesOf(sample: Sample, hasher: Hasher): ThetaEntries {
  const { list, thetaLow, thetaHigh } = sample.settle();
  const theta = (BigInt(thetaHigh) << 32n) | BigInt(thetaLow >>> 0);
  return { hashes: new BigUint64Array(new Int32Array(list).buffer), theta, hasher };
}

function checkEntries(entries: ThetaEntries): void {
  if (entries?.hashes?.[Symbol.toStringTag] !== "BigUint64Array" || !entries.hasher) {
    throw new TypeError(`entries must come from entries() or decodeDataSketchesTheta(), got ${describe(entries)}.`);
  }
  const { hashes, theta } = entries;
  if (typeof theta !== "bigint" || theta < 1n || theta > MAX_THETA) {
    throw refusal("theta", "a bigint from 1n to 2n ** 63n - 1n", theta, ["bigint"]);
  }
  if (hashes.length > 2 ** MAX_PRECISION) {
    throw new RangeError(`hashes must number at most 2^${MAX_PRECISION}, got ${hashes.length}.`);
  }
}

/** At the default precision, or the lowest that has room for every hash. */
export function sampleOf(entries: ThetaEntries): Sample {
  checkEntries(entries);
  const { hashes, theta } = entries;
  const halves = new Int32Array(hashes.buffer, hashes.byteOffset, 2 * hashes.length);
  const list = allocateList(hashes.length);
  let precision = DEFAULT_PRECISION;
  while (2 ** precision < countOf(list)) precision++;
  const sample = new Sample(precision);
  sample.setTheta(Number(BigInt.asIntN(32, theta)) | 0, Number(theta >> 32n) | 0);
  for (let at = 0; at < list.length; at += 2) {
    const low = halves[at];
    const high = halves[at + 1];
    const ascends = at === 0 || isBelow(list[at - 2], list[at - 1], low, high);
    if (!ascends || !isBelow(low, high >>> 0, sample.thetaLow, sample.thetaHigh)) {
      throw new RangeError(`hashes must ascend and be below theta, got ${hashes[at / 2]}n at index ${at / 2}.`);
    }
    list[at] = low;
    list[at + 1] = high;
  }
  sample.list = list;
  return sample;
}
