import { seeded } from "@pds/testing/random";
import { QuantileSketch } from "../src";

function normal(random) {
  return Math.sqrt(-2 * Math.log(random.fraction())) * Math.cos(2 * Math.PI * random.fraction());
}

const DRAWS = {
  latencies: (random) => Math.exp(random.below(50) === 0 ? 6.5 + normal(random) : 3.5 + 0.8 * normal(random)),
  sizes: (random) => (random.below(15) === 0 ? 0 : Math.round(Math.exp(9 + 2.5 * normal(random)))),
  magnitudes: (random) => [0, -1, 1, 1][random.below(4)] * 10 ** (600 * random.fraction() - 300),
  "small integers": (random) => random.below(9) - 4,
  subnormals: (random) => [-1, 1][random.below(2)] * Math.floor(2 ** (54 * random.fraction())) * Number.MIN_VALUE,
  "huge values": (random) => [-1, 1, 1][random.below(3)] * random.fraction() * Number.MAX_VALUE,
};

export const STREAMS = Object.keys(DRAWS);

export function streamOf(name, length) {
  const random = seeded(name);
  return Array.from({ length }, () => DRAWS[name](random));
}

export function sketchOf(values, relativeError = 0.01) {
  const sketch = new QuantileSketch({ relativeError });
  sketch.addAll(values);
  return sketch;
}

/** Ten sketches of a tenth each, saved, opened and merged. */
export function mergedOf(values, relativeError = 0.01) {
  const merged = new QuantileSketch({ relativeError });
  const share = Math.ceil(values.length / 10);
  for (let part = 0; part < 10; part++) {
    const saved = sketchOf(values.slice(part * share, (part + 1) * share), relativeError).toBytes();
    merged.merge(QuantileSketch.fromBytes(saved));
  }
  return merged;
}

/** It divides, because the error times a subnormal value would be rounded. */
export function errorOf(answer, truth) {
  return answer === truth ? 0 : Math.abs((answer - truth) / truth);
}

/** The nearest rank of so many thousandths, in whole numbers. */
export function permilleOf(sorted, thousandths) {
  return sorted[Math.max(0, Math.ceil((thousandths * sorted.length) / 1000) - 1)];
}
