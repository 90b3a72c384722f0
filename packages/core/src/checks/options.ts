import { isBytes } from "../bytes/bytes";
import { describe } from "../errors/describe";

/** Says what `name` accepts: in a RangeError if the value is of one of `types`, else in a TypeError. */
export function refusal(name: string, accepts: string, value: unknown, types: readonly string[]): Error {
  const message = `${name} must be ${accepts}, got ${describe(value)}.`;
  return types.includes(typeof value) ? new RangeError(message) : new TypeError(message);
}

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

export function checkNumber(
  name: string,
  value: unknown,
  accepts: string,
  isValid: (value: number) => boolean,
): number {
  if (typeof value === "number" && isValid(value)) return value;
  throw refusal(name, accepts, value, ["number"]);
}

export function checkInteger(name: string, value: unknown, min: number, max = Number.MAX_SAFE_INTEGER): number {
  const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
  const isValid = (given: number): boolean => Number.isInteger(given) && given >= min && given <= max;
  return checkNumber(name, value, `an integer ${range}`, isValid);
}

/** The most results to give: a whole number, or Infinity. */
export function checkLimit(limit: unknown): number {
  return limit === Infinity ? limit : checkInteger("limit", limit, 0);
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

export function checkBoolean(name: string, value: unknown): boolean {
  if (typeof value !== "boolean") throw new TypeError(`${name} must be true or false, got ${describe(value)}.`);
  return value;
}

export function checkString(name: string, value: unknown): string {
  if (typeof value !== "string") throw new TypeError(`${name} must be a string, got ${describe(value)}.`);
  return value;
}

export function checkFunction<T>(name: string, value: T): T {
  if (typeof value !== "function") throw new TypeError(`${name} must be a function, got ${describe(value)}.`);
  return value;
}

export function checkArray<T>(name: string, value: readonly T[]): readonly T[] {
  if (!Array.isArray(value)) throw new TypeError(`${name} must be an array, got ${describe(value)}.`);
  return value;
}

export function isAsyncIterable<T>(value: Iterable<T> | AsyncIterable<T>): value is AsyncIterable<T> {
  return typeof (value as AsyncIterable<T> | undefined)?.[Symbol.asyncIterator] === "function";
}

/** A string or Uint8Array is iterable too, but its characters or bytes are never what the caller means. */
export function checkCollection(name: string, value: unknown): void {
  const isIterable = typeof (value as Iterable<unknown> | undefined)?.[Symbol.iterator] === "function";
  if (!isIterable || typeof value === "string" || isBytes(value)) {
    throw new TypeError(`${name} must be an array or another collection, got ${describe(value)}.`);
  }
}
