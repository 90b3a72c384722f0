import type { Accuracy } from "../accuracy";
import type { Results } from "../results";
import type { Timing } from "../speed/race";
import { ratioTable, timingTable } from "../speed/tables";
import { formatCount } from "../units";
import { countErrorChart, falsePositiveChart, overfillChart, throughputChart } from "./charts";
import { comparisonParts } from "./comparison";
import { figure, heading, page, paragraph, table } from "./page";

/** "pds 100, other 12", from each library's last point. */
function workOf<T extends { library: string }>(points: readonly T[], describe: (point: T) => string): string {
  return [...new Map(points.map((point) => [point.library, `${point.library} ${describe(point)}`])).values()].join(
    ", ",
  );
}

function accuracyParts({ countErrors, falsePositives, overfill }: Accuracy): string[] {
  return [
    heading("Counting error"),
    paragraph(
      `Each sketch has 16,384 registers, and the band is the 0.81% that this should give. Trials, fewer for the slow: ${workOf(countErrors, ({ trials }) => `${trials}`)}.`,
    ),
    figure(countErrorChart(countErrors)),
    heading("Promised and measured false positives"),
    paragraph(
      `Each filter is filled to capacity, and the dashed line is the promise. Queries for each point: ${workOf(falsePositives, ({ queries }) => formatCount(queries))}.`,
    ),
    figure(falsePositiveChart(falsePositives)),
    heading("Past capacity"),
    paragraph("The lines are errorRateAt's prediction, and the dots are measured."),
    figure(overfillChart(overfill)),
  ];
}

function speedParts(timings: readonly Timing[]): string[] {
  const { keys } = timings[0];
  return [
    heading("Speed"),
    paragraph(
      `On ${keys} keys: the median repeat, with a line from the slowest to the fastest. A union's items are sketches.`,
    ),
    figure(throughputChart(timings.filter((timing) => timing.keys === keys))),
    paragraph(
      "Each ratio is the median over rounds in which the two took turns; below 1, the other library wins. The mean is geometric, over short, UUID and URL keys.",
    ),
    table(ratioTable(timings)),
    paragraph("A very slow library gets fewer items, as the items column shows."),
    table(timingTable(timings)),
  ];
}

export function benchmarkReport({ environment, memory, accuracy, speed, figures }: Results): string {
  return page("pds benchmark", [
    paragraph(environment),
    ...(memory ? [heading("Memory"), ...comparisonParts(memory)] : []),
    ...(accuracy ? accuracyParts(accuracy) : []),
    ...(speed ? speedParts(speed.timings) : []),
    ...(figures.length > 0
      ? [
          heading("Whole jobs"),
          table([["measured", "result"], ...figures.map(({ name, value }) => [name, value])], "prose"),
        ]
      : []),
  ]);
}
