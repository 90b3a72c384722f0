import { conclusionsOf } from "../compare/conclusions";
import type { Accuracy } from "../measuring/accuracy";
import { formatCount, formatPercent } from "../printing/units";
import type { Ratio } from "../speed/ratios";
import type { Results } from "./results";

export interface Conclusion {
  topic: string;
  sentences: string[];
}

/** The operations that most programs spend their time in, each with the fastest other library that does it. */
const MAIN_RACES = [
  { subject: "Adding to a HyperLogLog", operation: "sketch.add", peer: "hyperloglog-lite" },
  { subject: "Adding to a Bloom filter", operation: "filter.add", peer: "bloomfilter" },
  { subject: "Finding a member of a Bloom filter", operation: "filter.has members", peer: "bloomfilter" },
];

const listed = (parts: readonly string[]): string => new Intl.ListFormat("en").format(parts);

function speedSentences(ratios: readonly Ratio[]): string[] {
  return MAIN_RACES.flatMap(({ subject, operation, peer }) => {
    const race = ratios.find((ratio) => ratio.operation === operation && ratio.against === peer);
    if (!race) return [];
    const kinds = Object.entries(race.byKeys).sort(([, a], [, b]) => a - b);
    const [least, most] = [kinds[0], kinds[kinds.length - 1]].map(([, ratio]) => Number(ratio.toPrecision(3)));
    const span = least === most ? least : `${least} to ${most}`;
    const keys = kinds.length === 1 ? `on ${kinds[0][0]} keys` : `over ${kinds.length} kinds of key`;
    const lost = kinds.filter(([, ratio]) => ratio < 1).map(([kind]) => kind);
    const loss = lost.length > 0 ? `; ${peer} won on ${listed(lost)} keys` : "";
    return `${subject} ran at ${span} times the speed of ${peer}, ${keys}${loss}.`;
  });
}

/** "1% for pds and 2% for another": the highest value among each library's points. */
function worstOfEach<Point extends { library: string }>(
  points: readonly Point[],
  valueAt: (point: Point) => number,
): string {
  const worst = new Map<string, number>();
  for (const point of points) worst.set(point.library, Math.max(worst.get(point.library) ?? 0, valueAt(point)));
  return listed([...worst].map(([library, value]) => `${formatPercent(value)} for ${library}`));
}

function accuracySentences({ countErrors, falsePositives }: Accuracy): string[] {
  const most = formatCount(Math.max(...countErrors.map(({ count }) => count)));
  const errors = worstOfEach(countErrors, ({ error }) => error);
  const rates = worstOfEach(falsePositives, ({ measured }) => measured);
  return [
    `At the worst size measured, up to ${most} items, a count's root-mean-square error was ${errors}.`,
    `At the worst capacity measured, Bloom filters that promise ${formatPercent(falsePositives[0].promised)} false positives gave ${rates}.`,
  ];
}

/** What a run's memory, speed and accuracy come to, for those of the three that it measured. */
export function benchmarkConclusions({ memory, speed, accuracy }: Results): Conclusion[] {
  return [
    { topic: "Memory", sentences: memory ? conclusionsOf(memory) : [] },
    { topic: "Speed", sentences: speed ? speedSentences(speed.ratios) : [] },
    { topic: "Accuracy", sentences: accuracy ? accuracySentences(accuracy) : [] },
  ].filter(({ sentences }) => sentences.length > 0);
}
