import { checkProbability } from "@pds/core";
import { MAX_WORDS, type Shape } from "./bits";

/**
 * The sizing of Guava 31.1 and of Spark, in their order of operations. As in Java, the logarithm's last bit may differ
 * between runtimes. That could change only the size of a new filter, which its header records and `merge` compares.
 */
export function shapeFor(capacity: number, errorRate = 0.03): Shape {
  checkProbability("errorRate", errorRate, "above 0 and below 1", (rate) => rate > 0 && rate < 1);
  const bits = Math.trunc((-capacity * Math.log(errorRate)) / (Math.LN2 * Math.LN2));
  const words = Math.max(1, Math.ceil(bits / 64));
  if (words > MAX_WORDS) {
    throw new RangeError(
      `A capacity of ${capacity} at errorRate ${errorRate} needs ${8 * words} bytes. The limit is 2 GiB.`,
    );
  }
  return { hashes: Math.max(1, Math.round((bits / capacity) * Math.LN2)), words };
}
