import * as Plot from "@observablehq/plot";

/** Okabe and Ito's palette, which colour-blind readers can tell apart. */
export const PALETTE = ["#0072b2", "#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#777777"];

/** 1.04 / sqrt(16,384): the standard error of a sketch of the default size. */
export const STANDARD_ERROR = 0.008125;

export const short = (count: number): string =>
  new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 }).format(count);

/** A log axis with a tick at each power of ten that spans the values. */
export function logAxis(
  label: string,
  values: readonly number[],
  tickFormat: (value: number) => string,
): Plot.ScaleOptions {
  const logs = values.filter((value) => value > 0).map(Math.log10);
  const [low, high] = [Math.floor(Math.min(...logs)), Math.ceil(Math.max(...logs))];
  const ticks = Array.from({ length: Math.max(2, high - low + 1) }, (_, i) => 10 ** (low + i));
  return { type: "log", label, domain: [ticks[0], ticks.at(-1)], ticks, tickFormat, grid: true, clamp: true };
}

/** Leaves at most three ticks on a log axis, which is what fits beside a column of names on a phone. */
export function withFewTicks(axis: Plot.ScaleOptions): Plot.ScaleOptions {
  const ticks = axis.ticks as number[];
  const step = Math.ceil(ticks.length / 3);
  return { ...axis, ticks: ticks.filter((_, i) => i % step === 0) };
}

/** Keeps a label readable where it crosses a line. */
export const HALO = { fill: "currentColor", stroke: "white", strokeWidth: 4 };

/** Room for the longest of these labels, in the widest of the usual fonts. */
export function marginFor(labels: readonly string[]): number {
  return 12 + Math.ceil(6.8 * Math.max(...labels.map((label) => label.length)));
}

export function draw(options: Plot.PlotOptions): Element {
  const style = { fontSize: "12px", background: "white", color: "#222" };
  return Plot.plot({ height: 340, marginLeft: 56, marginTop: 28, marginBottom: 40, style, ...options });
}

export function series(data: Plot.Data, x: string, y: string, colour: string): Plot.Markish[] {
  return [Plot.line(data, { x, y, stroke: colour }), Plot.dot(data, { x, y, fill: colour })];
}
