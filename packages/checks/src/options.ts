import { isBytes } from "./bytes";
import { describe } from "./errors";

/** Refuses anything but an object of known options, since a misspelt one would silently take its default. */
export function checkOptions(options: unknown, known: readonly string[]): void {
  if (Object.prototype.toString.call(options) !== "[object Object]") {
    throw new TypeError(`options must be an object such as { ${known.join(", ")} }, got ${describe(options)}.`);
  }
  for (const name of Object.keys(options as object)) {
    if (!known.includes(name)) {
      throw new TypeError(`Unknown option ${describe(name)}. The options are ${known.join(", ")}.`);
    }
  }
}

/** A wrong type is a TypeError and a wrong value a RangeError; both say what `name` accepts. */
export function checkNumber(
  name: string,
  value: unknown,
  accepts: string,
  isValid: (value: number) => boolean,
): number {
  if (typeof value === "number" && isValid(value)) return value;
  throw new (typeof value === "number" ? RangeError : TypeError)(`${name} must be ${accepts}, got ${describe(value)}.`);
}

export function checkInteger(name: string, value: unknown, min: number, max = Number.MAX_SAFE_INTEGER): number {
  const accepts = `an integer ${max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`}`;
  return checkNumber(name, value, accepts, (given) => Number.isInteger(given) && given >= min && given <= max);
}

/** Checks a share, and tells someone who passed a percentage what to pass instead. */
export function checkProbability(
  name: string,
  value: unknown,
  range: string,
  isValid: (value: number) => boolean,
): number {
  if (typeof value === "number" && !isValid(value) && isValid(value / 100)) {
    const share = Number((value / 100).toPrecision(12));
    throw new RangeError(`${name} must be ${range}, got ${value}. For ${value}%, pass ${share}.`);
  }
  return checkNumber(name, value, range, isValid);
}

export function checkString(name: string, value: unknown): string {
  if (typeof value !== "string") throw new TypeError(`${name} must be a string, got ${describe(value)}.`);
  return value;
}

export function checkFunction<T>(name: string, value: T): T {
  if (typeof value !== "function") throw new TypeError(`${name} must be a function, got ${describe(value)}.`);
  return value;
}

/** A string or Uint8Array is iterable too, but its characters or bytes are never what the caller means. */
export function checkCollection(name: string, value: unknown): void {
  if (
    typeof value === "string" ||
    isBytes(value) ||
    typeof (value as Iterable<unknown> | undefined)?.[Symbol.iterator] !== "function"
  ) {
    throw new TypeError(`${name} must be an array or another collection, got ${describe(value)}.`);
  }
}
