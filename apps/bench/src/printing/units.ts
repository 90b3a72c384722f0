import { formatBytes } from "@pds/input/sizes";

/** A computed size can run to terabytes, which no file that the command reads does. */
export function formatMemory(bytes: number): string {
  if (bytes < 999.5e9) return formatBytes(bytes);
  return `${(bytes / 1e12).toLocaleString("en-US", { maximumSignificantDigits: 3 })} TB`;
}

export function formatCount(count: number): string {
  return Math.round(count).toLocaleString("en-US");
}

export function formatMilliseconds(milliseconds: number): string {
  return milliseconds < 999.5 ? `${milliseconds.toPrecision(3)} ms` : `${(milliseconds / 1000).toFixed(2)} s`;
}

/** "1 item", "1,000 items". */
export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** To three digits, without trailing zeros. */
export function formatPercent(share: number): string {
  return `${Number((100 * share).toPrecision(3))}%`;
}

/** A rate that someone chose, in full and without an exponent. */
export function formatPlannedRate(share: number): string {
  return `${(100 * share).toLocaleString("en-US", { maximumSignificantDigits: 6 })}%`;
}

/** To three digits, so that a column of them lines up. */
export function formatRate(share: number): string {
  return `${(100 * share).toPrecision(3)}%`;
}

/** To two digits, which is as far as a second run would agree. */
export function formatFactor(factor: number): string {
  return `${factor.toLocaleString("en-US", { maximumSignificantDigits: 2 })} times`;
}
