import { formatBytes } from "@pds/input";
import { RibbonFilter } from "@pds/ribbon";
import { makeKeys } from "../measuring/keys";
import { formatCount } from "../printing/units";
import type { Figure } from "./figure";
import { outputOf } from "./own-process";

interface Build {
  size: number;
  missed: number;
  seconds: number;
  addedBytes: number;
}

function sizeFigure(size: number, sets: number): Figure {
  const sizes = Array.from({ length: sets }, (_, set) => {
    const filter = RibbonFilter.from(makeKeys("short", size, set * size), { errorRate: 1 / 256 });
    return filter.toBytes().length / size;
  });
  return {
    name: `RibbonFilter of ${formatCount(size)} items at 1/256, saved, over ${sets} sets`,
    value: `${Math.min(...sizes).toFixed(4)} to ${Math.max(...sizes).toFixed(4)} bytes an item`,
  };
}

/** Each build runs in a process of its own, so that its peak memory is its own. */
function buildFigure(count: number, distinct: number): Figure {
  const { size, missed, seconds, addedBytes } = outputOf<Build>("ribbon-build.main.js", count, distinct);
  const time = `${seconds.toFixed(2)} s (${Math.round((seconds * 1e9) / count)} ns an item)`;
  const memory = `${formatBytes(addedBytes)} (${Math.round(addedBytes / size)} bytes a distinct item)`;
  return {
    name: `RibbonFilter from a stream of ${formatCount(count)} items, ${formatCount(size)} distinct`,
    value: `${time}, peak memory grew by ${memory}, ${missed} members missed`,
  };
}

export function ribbonFigures(scale: number): Figure[] {
  const million = 1e6 * scale;
  return [
    sizeFigure(1000, Math.ceil(1000 * scale)),
    sizeFigure(million / 10, 20),
    sizeFigure(million, 3),
    // Apart from the other jobs, since binary-fuse-filter changes BigInt's prototype.
    ...outputOf<Figure[]>("ribbon-race.main.js", million),
    buildFigure(million, million),
    buildFigure(5 * million, 5 * million),
    buildFigure(20 * million, 20 * million),
    buildFigure(20 * million, million),
  ];
}
