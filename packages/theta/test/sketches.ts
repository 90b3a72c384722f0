import { ThetaSketch } from "../src";

export function sketchOf(items, options) {
  const sketch = new ThetaSketch(options);
  sketch.addAll(items);
  return sketch;
}

/** The whole numbers from `start` to before `end`. */
export const range = (start, end) => Float64Array.from({ length: end - start }, (_, i) => start + i);
