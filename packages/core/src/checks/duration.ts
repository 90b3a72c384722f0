import { refusal } from "./options";

/** Milliseconds, or text such as `"500ms"`, `"90s"`, `"15m"`, `"12h"`, `"30d"`, `"2w"` or `"1y"`, which is 365 days. */
export type Duration = number | string;

const UNIT_MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
/** These are read and never written, as days are plainer in a message. */
const LONG_UNIT_MILLISECONDS: Record<string, number> = { w: 604_800_000, y: 31_536_000_000 };
const TEXT = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d|w|y)$/;
const ACCEPTS =
  'milliseconds or text such as "90s", "15m", "12h", "30d", "2w" or "1y" (1 ms to 1,000 years), or Infinity';

/** A thousand years. Anything longer is a mistake for Infinity, and would push timestamps past exact integers. */
const LONGEST = 31_557_600_000_000;

/** NaN if the value is no duration. */
function millisecondsOf(value: unknown): number {
  if (typeof value === "number") return value;
  const match = typeof value === "string" ? TEXT.exec(value) : null;
  return match ? Number(match[1]) * (UNIT_MILLISECONDS[match[2]] ?? LONG_UNIT_MILLISECONDS[match[2]]) : Number.NaN;
}

/** Whole milliseconds, at least 1, or Infinity. */
export function parseDuration(name: string, value: unknown): number {
  const milliseconds = millisecondsOf(value);
  if (milliseconds === Infinity || (milliseconds >= 1 && milliseconds <= LONGEST)) return Math.round(milliseconds);
  throw refusal(name, ACCEPTS, value, ["number", "string"]);
}

/** Whole milliseconds as the text that `parseDuration` takes, in the largest unit that fits. */
export function formatDuration(milliseconds: number): string {
  const [unit, size] = Object.entries(UNIT_MILLISECONDS).findLast(([, size]) => milliseconds % size === 0) ?? ["ms", 1];
  return `${milliseconds / size}${unit}`;
}
