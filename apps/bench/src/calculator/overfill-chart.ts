import * as Plot from "@observablehq/plot";
import { errorRateAt } from "@pds/bloom";
import { formatPercent } from "../printing/units";
import { draw, HALO, logAxis, marginFor, PALETTE, short } from "../report/plot";
import type { Size } from "../sizing/size";

const MARKED_LOADS = [1, 2, 3, 4];
const LOADS = Array.from({ length: 61 }, (_, step) => 1 + step / 20);

/** The Bloom filter's error rate, from its capacity to four times that. */
export function overfillChart({ items, errorRate }: Size, width: number): Element {
  const pointAt = (load: number) => ({ load, rate: errorRateAt({ capacity: items, errorRate }, load * items) });
  const marked = MARKED_LOADS.map(pointAt);
  const rates = logAxis(
    "False positives",
    marked.map(({ rate }) => rate),
    formatPercent,
  );
  const place = { x: "load", y: "rate" };
  return draw({
    width,
    height: 280,
    marginLeft: 16 + marginFor((rates.ticks as number[]).map(formatPercent)),
    marginRight: 28,
    marginBottom: 52,
    ariaLabel: "The error rate as the filter overfills",
    x: {
      label: "Items added",
      labelAnchor: "center",
      labelOffset: 48,
      ticks: MARKED_LOADS,
      tickFormat: (load: number) => `${short(load * items)}\n${load}×`,
      insetLeft: 30,
      grid: true,
    },
    y: { ...rates, insetTop: 16 },
    marks: [
      Plot.line(LOADS.map(pointAt), { ...place, stroke: PALETTE[0], strokeWidth: 2 }),
      Plot.dot(marked, { ...place, fill: PALETTE[0], r: 4 }),
      Plot.text(marked, { ...place, text: ({ rate }) => formatPercent(rate), dy: -13, ...HALO }),
    ],
  });
}
