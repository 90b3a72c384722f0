import type { Row } from "../compare/rows";
import type { Figure } from "../jobs/figure";
import type { Accuracy } from "../measuring/accuracy";
import { formatCount } from "../printing/units";
import type { Timing } from "../speed/race";
import { medianOnly, ratioTable, timingTable } from "../speed/tables";
import { countErrorChart, falsePositiveChart, overfillChart, throughputChart } from "./benchmark-charts";
import { benchmarkConclusions } from "./benchmark-conclusions";
import { describeGenerated, memoryParts, PROJECT, tableParts } from "./comparison";
import { groupFigures } from "./figure-groups";
import { JOB_NOTES, type JobNote } from "./job-notes";
import {
  contents,
  facts,
  figure,
  folded,
  heading,
  lead,
  list,
  note,
  numberTable,
  page,
  paragraph,
  proseTable,
  type RowGroup,
  subheading,
} from "./page";
import type { Results } from "./results";

interface Section {
  title: string;
  parts: string[];
}

interface MeasuredJob extends JobNote {
  figures: Figure[];
}

function comparisonParts(rows: readonly Row[]): string[] {
  return [
    ...memoryParts(rows),
    note(`The input is ${describeGenerated(rows)}.`),
    folded("Every size and structure", tableParts(rows)),
  ];
}

/** "pds 100, other 12", from each library's last point. */
function workOf<T extends { library: string }>(points: readonly T[], describe: (point: T) => string): string {
  return [...new Map(points.map((point) => [point.library, `${point.library} ${describe(point)}`])).values()].join(
    ", ",
  );
}

function accuracyParts({ countErrors, falsePositives, overfill }: Accuracy): string[] {
  return [
    subheading("Counting error"),
    paragraph(
      `Each sketch has 16,384 registers, and the band is the 0.81% that this should give. Trials, fewer for the slow: ${workOf(countErrors, ({ trials }) => `${trials}`)}.`,
    ),
    figure(countErrorChart(countErrors)),
    subheading("Promised and measured false positives"),
    paragraph(
      `Each filter is filled to capacity, and the dashed line is the promise. Queries for each point: ${workOf(falsePositives, ({ queries }) => formatCount(queries))}.`,
    ),
    figure(falsePositiveChart(falsePositives)),
    subheading("Past capacity"),
    paragraph(
      "False positives of a Bloom filter that is given more items than it was planned for. The lines are errorRateAt's prediction, and the dots are measured.",
    ),
    figure(overfillChart(overfill)),
  ];
}

/** Groups rows by their first cell, which becomes the title. */
function groupByFirstCell(rows: readonly string[][]): RowGroup[] {
  return [...new Set(rows.map(([title]) => title))].map((title) => ({
    title,
    rows: rows.filter(([first]) => first === title).map((cells) => cells.slice(1)),
  }));
}

/** A ratio's other side is a library, and then its operation where that differs from ours. */
function rivalTitle(against: string): string {
  const [library] = against.split(" ");
  return library === "pds" ? "Against its own add with a count() after each" : `Against ${library}`;
}

function speedParts(timings: readonly Timing[]): string[] {
  const { keys } = timings[0];
  const [ratioHeadings, ...ratios] = ratioTable(timings);
  const [timingHeadings, ...times] = timingTable(timings, medianOnly);
  const byPeer = ratios.map(([operation, against, ...cells]) => [rivalTitle(against), operation, ...cells]);
  return [
    paragraph(
      `HyperLogLog (sketch) and BloomFilter (filter) beside other libraries, on ${keys} keys: the median repeat, with a line from the slowest to the fastest. A union's items are sketches.`,
    ),
    figure(throughputChart(timings.filter((timing) => timing.keys === keys))),
    subheading("How many times as fast pds is"),
    paragraph(
      "Each ratio is the median over rounds in which the two took turns; below 1, the other library wins. The mean is geometric, over short, UUID and URL keys. The others have no batches, so a batch is set against their single calls.",
    ),
    numberTable(["operation", ...ratioHeadings.slice(2)], groupByFirstCell(byPeer)),
    folded("Every timing", [
      paragraph("The median nanoseconds an item; results.json has every repeat. A very slow library gets fewer items."),
      numberTable(timingHeadings.slice(1), groupByFirstCell(times)),
    ]),
  ];
}

function measuredJobs({ figures }: Results): MeasuredJob[] {
  return Object.entries(JOB_NOTES)
    .map(([name, jobNote]) => ({ ...jobNote, figures: figures.filter(({ job }) => job === name) }))
    .filter((job) => job.figures.length > 0);
}

function jobSections(jobs: readonly MeasuredJob[]): Section[] {
  return [...new Set(jobs.map(({ topic }) => topic))].map((title) => ({
    title,
    parts: jobs
      .filter(({ topic }) => topic === title)
      .flatMap((job) => [subheading(job.title), paragraph(job.about), proseTable(groupFigures(job.figures))]),
  }));
}

function headlineParts(jobs: readonly MeasuredJob[]): string[] {
  const groups = jobs.flatMap(({ title, headline, figures }) => {
    const chosen = figures.find(({ name }) => headline?.test(name));
    return chosen ? { title, rows: [[chosen.name, chosen.value]] } : [];
  });
  return groups.length > 0 ? [subheading("Headline figures"), proseTable(groups)] : [];
}

export function benchmarkReport(results: Results): string {
  const { environment, memory, speed, accuracy } = results;
  const jobs = measuredJobs(results);
  const sections = [
    { title: "Memory", parts: memory ? comparisonParts(memory) : [] },
    { title: "Speed", parts: speed ? speedParts(speed.timings) : [] },
    { title: "Accuracy", parts: accuracy ? accuracyParts(accuracy) : [] },
    ...jobSections(jobs),
  ].filter(({ parts }) => parts.length > 0);
  const findings = [
    ...benchmarkConclusions(results).flatMap(({ topic, sentences }) => [subheading(topic), list(sentences)]),
    ...headlineParts(jobs),
  ];
  return page("pds benchmark", [
    facts({ Project: PROJECT, Machine: environment, Input: "generated keys and files, as each section says" }),
    contents(sections.map(({ title }) => title)),
    findings.length > 0 ? lead("Conclusions", findings) : "",
    ...sections.flatMap(({ title, parts }) => [heading(title), ...parts]),
  ]);
}
