import { describe } from "@pds/core";

/** A request that cannot be answered as it stands. */
export class Refusal extends Error {
  readonly status: number;

  constructor(message: string, status = 400) {
    super(message);
    this.status = status;
  }
}

export function wordOf<Word extends string>(
  query: URLSearchParams,
  name: string,
  words: readonly Word[],
): Word | undefined {
  const text = query.get(name);
  if (text === null) return undefined;
  const word = words.find((each) => each === text);
  if (word === undefined) throw new Refusal(`${name} must be one of ${words.join(", ")}, got ${describe(text)}.`);
  return word;
}

export function countOf(query: URLSearchParams, name: string, most: number): number | undefined {
  const text = query.get(name);
  if (text === null) return undefined;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
  throw new Refusal(`${name} must be a whole number from 1 to ${most}, got ${describe(text)}.`);
}
