import { QuantileSketch } from "@pds/quantiles";
import { memoryOfEach } from "../measuring/memory";
import { formatCount } from "../printing/units";
import { type Figure, inTurns, times } from "./figure";
import { fractions } from "./fractions";
import { type Contestant, DATADOG, OURS, PEERS, SORTED_ARRAY, type Summary } from "./quantiles-contestants";

const PARTS = 10;

/** Every thousandth, and the far tail. The ends are left out, since a library may keep them apart. */
const QUANTILES = [...Array.from({ length: 999 }, (_, i) => (i + 1) / 1000), 0.9999];

function normal(next: () => number): number {
  return Math.sqrt(-2 * Math.log(next())) * Math.cos(2 * Math.PI * next());
}

/** Milliseconds around 33, with one request in 50 around 670. */
function latency(next: () => number): number {
  return Math.exp(next() < 0.02 ? 6.5 + normal(next) : 3.5 + 0.8 * normal(next));
}

/** Bytes around 8,000, with one reply in 15 empty. */
function replySize(next: () => number): number {
  return next() < 1 / 15 ? 0 : Math.round(Math.exp(9 + 2.5 * normal(next)));
}

/** A quarter zeros, a quarter negative, and magnitudes from 1e-300 to 1e300. */
function anyMagnitude(next: () => number): number {
  return [0, -1, 1, 1][Math.floor(4 * next())] * 10 ** (600 * next() - 300);
}

function streamOf(draw: (next: () => number) => number, length: number): number[] {
  const next = fractions(draw.name, 3 * length);
  const values: number[] = [];
  while (values.length < length) values.push(draw(next));
  return values;
}

function worstError(summary: Summary, exact: Summary): string {
  const errors = QUANTILES.map((q) => {
    const [answer, truth] = [summary.quantile(q), exact.quantile(q)];
    return answer === truth ? 0 : Math.abs(answer / truth - 1);
  });
  const worst = Math.max(...errors);
  return worst < 10 ? `${(100 * worst).toFixed(3)}%` : "over 1,000%";
}

function accuracyFigures(what: string, values: readonly number[], contestants: readonly Contestant[]): Figure[] {
  const exact = SORTED_ARRAY.summarize(values);
  const share = Math.ceil(values.length / PARTS);
  const parts = Array.from({ length: PARTS }, (_, i) => values.slice(i * share, (i + 1) * share));
  return contestants.map(({ name, summarize, merge }) => {
    const single = summarize(values);
    const errors = `${worstError(single, exact)}; ${worstError(merge(parts), exact)}`;
    return {
      name: `${name}, ${formatCount(values.length)} ${what}: worst quantile of one; of ten saved and merged; saved size`,
      value: `${errors}; ${formatCount(single.savedBytes())} bytes`,
    };
  });
}

async function speedFigures(what: string, values: readonly number[], peers: readonly Contestant[]): Promise<Figure[]> {
  const works = [OURS, ...peers].map((contestant) => () => contestant.summarize(values).quantile(0.99));
  const [ours, ...theirs] = await inTurns(works, 21);
  const each = (seconds: number): string => ((seconds * 1e9) / values.length).toFixed(1);
  return peers.map(({ name }, i) => ({
    name: `QuantileSketch's speed against ${name}, adding each ${what} and reading p99`,
    value: `${times(theirs[i] / ours)} (${each(ours)} against ${each(theirs[i])} ns a value)`,
  }));
}

async function memoryFigure(values: readonly number[], copies: number): Promise<Figure> {
  const bytes = await memoryOfEach(copies, () => {
    const sketch = new QuantileSketch();
    sketch.addAll(values);
    return sketch;
  });
  return {
    name: `Memory of a QuantileSketch of ${formatCount(values.length)} latencies`,
    value: `${formatCount(bytes)} bytes`,
  };
}

/** QuantileSketch beside its peers and the exact answer, in speed, accuracy and size. */
export async function quantilesFigures(scale: number): Promise<Figure[]> {
  const latencies = streamOf(latency, Math.ceil(500_000 * scale));
  const everyone = [OURS, ...PEERS];
  const unbounded = everyone.filter(({ isBounded }) => !isBounded);
  return [
    // First, so that no library is timed after odd values have changed how it was compiled.
    ...(await speedFigures("latency", latencies, PEERS)),
    ...(await speedFigures("latency in whole milliseconds", latencies.map(Math.floor), [DATADOG])),
    ...accuracyFigures("latencies", latencies, everyone),
    ...accuracyFigures("reply sizes", streamOf(replySize, Math.ceil(100_000 * scale)), everyone),
    ...accuracyFigures("values of every magnitude", streamOf(anyMagnitude, Math.ceil(100_000 * scale)), unbounded),
    await memoryFigure(latencies.slice(0, 10), Math.ceil(20_000 * scale)),
    await memoryFigure(latencies, 100),
  ];
}
