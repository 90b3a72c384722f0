import { parseDuration } from "@pds/core";
import * as amounts from "@pds/input/amounts";
import { InvalidArgumentError } from "commander";

function asArgument(parse: (text: string) => number): (text: string) => number {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError((error as Error).message);
    }
  };
}

export const parseRate = asArgument(amounts.parseErrorRate);
/** A ribbon filter's fingerprint has at most 32 bits. */
export const parseRibbonRate = asArgument((text) => amounts.parseErrorRate(text, 2 ** -32));
export const parseCount = asArgument(amounts.parseCount);

/** A number of rows to print. */
export function parseLimit(text: string): number {
  const limit = parseCount(text);
  if (limit < 1) throw new InvalidArgumentError("Write a number from 1.");
  return limit;
}

/** A duration for the libraries. It needs a unit, since nobody means 90 milliseconds by 90. */
export function parseSpan(text: string): string {
  try {
    parseDuration("duration", text);
    return text;
  } catch {
    throw new InvalidArgumentError("Write a number and a unit, such as 90s, 15m, 12h or 30d.");
  }
}

/** A duration or "forever", in milliseconds. */
export function parseRetain(text: string): number {
  return text.toLowerCase() === "forever" ? Infinity : parseDuration("retain", parseSpan(text));
}
