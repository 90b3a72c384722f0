import { DIFFERENCE, INTERSECTION, type Operation } from "./hash-list";
import { Sample } from "./sample";

/** The highest precision among the samples, so that no answer drops a hash that its input had room for. */
function emptyLike(samples: readonly Sample[]): Sample {
  return new Sample(samples.reduce((highest, { precision }) => Math.max(highest, precision), 0));
}

export function unionOf(samples: readonly Sample[]): Sample {
  const union = emptyLike(samples);
  for (const sample of samples) union.merge(sample);
  return union;
}

/** Narrows the first by each of the others. */
function narrowed(samples: readonly Sample[], operation: Operation): Sample {
  const [first, ...others] = samples;
  const result = emptyLike(samples);
  result.merge(first);
  for (const other of others) {
    // A set that is known to be empty stays so, and must not take on another's uncertainty.
    if (result.isExact && result.size === 0) break;
    result.combine(other, operation);
  }
  return result;
}

/** The exact samples go first, so that in any order they can prove the answer empty. */
export function intersectionOf(samples: readonly Sample[]): Sample {
  const exactFirst = samples.toSorted((a, b) => Number(b.isExact) - Number(a.isExact));
  return narrowed(exactFirst, INTERSECTION);
}

export function differenceOf(a: Sample, b: Sample): Sample {
  return narrowed([a, b], DIFFERENCE);
}
