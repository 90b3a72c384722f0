import type { PlotOptions } from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { draw } from "./plot";

/** Draws itself at a width, as SVG or as a figure with a legend. */
export type Chart = (width: number) => string;

export function chart(options: PlotOptions): Chart {
  return (width) => {
    const { document } = parseHTML("<!doctype html><html><body></body></html>");
    return draw({ document, width, ...options }).outerHTML;
  };
}
