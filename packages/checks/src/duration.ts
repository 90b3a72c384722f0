import { describe } from "./errors";

/** Milliseconds, or text such as `"500ms"`, `"90s"`, `"15m"`, `"12h"` or `"30d"`. */
export type Duration = number | string;

const UNIT_MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** A thousand years. Anything longer is a mistake for Infinity, and would push timestamps past exact integers. */
const LONGEST = 31_557_600_000_000;

/** Whole milliseconds, at least 1, or Infinity. */
export function parseDuration(name: string, value: unknown): number {
  const match = typeof value === "string" ? /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/.exec(value) : null;
  const milliseconds = match ? Number(match[1]) * UNIT_MILLISECONDS[match[2]] : value;
  if (typeof milliseconds === "number" && milliseconds >= 1 && (milliseconds <= LONGEST || milliseconds === Infinity)) {
    return Math.round(milliseconds);
  }
  throw new (typeof value === "number" || typeof value === "string" ? RangeError : TypeError)(
    `${name} must be milliseconds or text such as "90s", "15m", "12h" or "30d" (1 ms to 1,000 years), ` +
      `or Infinity, got ${describe(value)}.`,
  );
}
