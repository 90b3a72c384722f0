// Counts and rates as people type them. Browsers load this too, so it is an entry of its own.
const NUMBER = String.raw`(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?`;
const POWERS: Record<string, number> = { "": 0, k: 3, m: 6, g: 9, b: 9 };

/** Scaling by a power of ten in binary leaves dust: 0.07 / 100 is 0.0007000000000000001. */
function scaled(digits: string, power: number): number {
  return Number((Number(digits) * 10 ** power).toPrecision(15));
}

/** 0.01, 1e-6, 1%, 0,5% or 1/1000. */
function parseRate(text: string): number {
  const [, digits, percent, divisor] =
    new RegExp(`^(${NUMBER}) ?(?:(%)|/(.+))?$`, "i").exec(text.trim().replace(/^0,/, "0.")) ?? [];
  if (!digits) throw new RangeError("Write a rate such as 0.01, 1% or 1e-6.");
  return divisor ? Number(digits) / parseCount(divisor) : scaled(digits, percent ? -2 : 0);
}

/** A rate that a filter takes. The range is told as the reader would type it. */
export function parseErrorRate(text: string, least = 1e-12): number {
  const isTaken = (rate: number): boolean => rate >= least && rate <= 0.5;
  const rate = parseRate(text);
  if (isTaken(rate)) return rate;
  const lacksPercentSign = Number(text) === rate && isTaken(rate / 100);
  const hint = lacksPercentSign ? ` For ${rate} in a hundred, write ${rate}%.` : "";
  throw new RangeError(`Write a rate from ${Number(least.toPrecision(3))} to 50%.${hint}`);
}

/** 10000000, 10,000,000, 10_000_000, 1e7, 10M or 2.5k. */
export function parseCount(text: string): number {
  const plain = text.trim().replace(/(?<=\d)[,_ ](?=\d{3}(?!\d))/g, "");
  const [, digits, suffix] = new RegExp(`^(${NUMBER}) ?([kmgb]?)$`, "i").exec(plain) ?? [];
  const count = digits ? scaled(digits, POWERS[suffix.toLowerCase()]) : Number.NaN;
  // "10.000" is ten thousand in some countries, and ten in others.
  if (!Number.isInteger(count) || /^\d+\.\d{3}$/.test(plain)) {
    throw new RangeError("Write a whole number such as 50000, 250k or 10M.");
  }
  return count;
}
