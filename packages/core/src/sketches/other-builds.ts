// A program may load both builds of a package, and each tarball has its own copy of its siblings. So a sketch that is
// passed in may be of another class with the same name, whose insides are not ours to read.
import { describe } from "../errors/describe";
import type { HashIdentity } from "./hash-identity";

interface Saving {
  readonly hasher?: HashIdentity;
  toBytes(): Uint8Array;
}

/** A class that needs no options does not look at them. */
interface Opening<Sketch> {
  [Symbol.hasInstance](value: unknown): boolean;
  fromBytes(bytes: Uint8Array, options: object): Sketch;
}

/**
 * Gives a function that returns a sketch of `Class` as it is, and one of another build as a copy, through its saved form.
 * That is known by `members`, which no other class with `toBytes` has all of. Anything else is a TypeError.
 */
export function adapterFor<Sketch extends Saving>(
  Class: Opening<Sketch>,
  expected: string,
  members: readonly (keyof Sketch)[],
  optionsOf: (sketch: Sketch) => object = ({ hasher }) => ({ hasher }),
): (sketch: Sketch) => Sketch {
  return (sketch) => {
    if (sketch instanceof Class) return sketch;
    if (typeof sketch?.toBytes !== "function" || members.some((member) => sketch[member] === undefined)) {
      throw new TypeError(`Expected ${expected}, got ${describe(sketch)}.`);
    }
    return Class.fromBytes(sketch.toBytes(), optionsOf(sketch));
  };
}
