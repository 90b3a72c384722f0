// Locality-sensitive hashing: signatures are cut into bands, and compared only if some band is equal in both.
import { checkProbability } from "@pds/core";
import { mix } from "../signature/signer";

/** The most often that a pair exactly at the threshold may have no band in common. */
const MISS_RATE = 0.01;

export function checkThreshold(threshold: unknown): number {
  return checkProbability("threshold", threshold, "above 0 and at most 1", (value) => value > 0 && value <= 1);
}

/**
 * The widest band that keeps to MISS_RATE. Wider bands bring up fewer dissimilar pairs, and bands of one slot miss none.
 *
 * A pair at the threshold agrees on `agreeing` slots, which are equally likely to be any. One whole band makes the
 * others less likely, so taking the bands as independent overstates the misses.
 */
export function bandWidthFor(size: number, threshold: number): number {
  // Rounded down, so that no rounding of the product can make it too many.
  const agreeing = Math.max(1, Math.floor(threshold * size));
  let best = 1;
  let wholeBandRate = 1;
  for (let width = 1; width <= agreeing; width++) {
    wholeBandRate *= (agreeing - width + 1) / (size - width + 1);
    if ((1 - wholeBandRate) ** Math.floor(size / width) <= MISS_RATE) best = width;
  }
  return best;
}

/** A hash of each band and its place. */
export function bandKeysOf(slots: Float32Array, width: number): Int32Array {
  const words = new Int32Array(slots.buffer);
  const keys = new Int32Array(Math.floor(slots.length / width));
  for (let band = 0; band < keys.length; band++) {
    let key = mix(band + 1);
    for (let i = band * width; i < (band + 1) * width; i++) key = mix(key ^ words[i]);
    keys[band] = key;
  }
  return keys;
}
