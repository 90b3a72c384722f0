import { MinHash, SimilarityIndex } from "@pds/minhash";
import { makeKeys } from "../measuring/keys";
import { memoryOfEach } from "../measuring/memory";
import { formatCount } from "../printing/units";
import { type Figure, inTurns, times } from "./figure";
import { fractions } from "./fractions";
import { BLOOM_FILTERS, type Contestant, EXACT, MINHASH_PACKAGE, OURS, OURS_MERGED } from "./minhash-contestants";

const TOKENS = 200;
const REPLACED = 10;
const PEERS: readonly Contestant[] = [MINHASH_PACKAGE, BLOOM_FILTERS, EXACT];

/** Words are drawn by Zipf's law, so that unrelated texts share common runs, as real ones do. */
interface Language {
  name: string;
  vocabulary: number;
  spell(rank: number): string;
  between: string;
}

const ENGLISH: Language = {
  name: "English",
  vocabulary: 20_000,
  spell: (rank) => `w${rank.toString(36)}`,
  between: " ",
};
const CHINESE: Language = {
  name: "Chinese",
  vocabulary: 3500,
  spell: (rank) => String.fromCharCode(0x4e00 + rank),
  between: "",
};

/** The tokens of the nth text, and of a copy with some replaced. */
function textOf({ name, vocabulary, spell }: Language, n: number): { tokens: string[]; edited: string[] } {
  const next = fractions(`${name} ${n}`, 2 * TOKENS);
  const draw = (): string => spell(Math.floor(vocabulary ** next()));
  const tokens = Array.from({ length: TOKENS }, draw);
  const places = new Set<number>();
  while (places.size < REPLACED) places.add(Math.floor(TOKENS * next()));
  return { tokens, edited: tokens.map((token, i) => (places.has(i) ? draw() : token)) };
}

/** Every three tokens in a row, flattened as text off the wire is. */
function shinglesOf(tokens: readonly string[]): string[] {
  return JSON.parse(JSON.stringify(tokens.slice(2).map((_, i) => tokens.slice(i, i + 3).join(" "))));
}

function against(ourSeconds: number, theirSeconds: number, jobs: number): string {
  const [ours, theirs] = [ourSeconds, theirSeconds].map((seconds) => ((seconds * 1e6) / jobs).toFixed(2));
  return `${times(theirSeconds / ourSeconds)} (${ours} against ${theirs} µs)`;
}

/** Every slot has to be filled, however few the items, and the peer's cost falls with their length. */
async function smallSetFigure(items: number, count: number): Promise<Figure> {
  const sets = Array.from({ length: count }, (_, n) => makeKeys("short", items, n * items) as string[]);
  const works = [OURS, MINHASH_PACKAGE].map((contestant: Contestant) => () => sets.map(contestant.sign));
  const [ours, theirs] = await inTurns(works, 9);
  return { name: `MinHash's speed against minhash, signing ${items} short keys`, value: against(ours, theirs, count) };
}

async function speedFigures(count: number): Promise<Figure[]> {
  const tokens = Array.from({ length: count }, (_, n) => textOf(ENGLISH, n).tokens);
  const texts = tokens.map((each) => each.join(" "));
  const sets = tokens.map(shinglesOf);
  const everyone: Contestant[] = [OURS, ...PEERS];
  const [fromText, ...signing] = await inTurns([
    () => texts.map((text) => MinHash.fromText(text)),
    ...everyone.map((contestant) => () => sets.map(contestant.sign)),
  ]);
  const comparing = await inTurns(
    everyone.map(({ sign, similarity }) => {
      const signatures = sets.map(sign);
      return () => signatures.map((a) => signatures.reduce((sum: number, b) => sum + similarity(a, b), 0));
    }),
  );
  return [
    ...PEERS.flatMap(({ name }, i) => [
      {
        name: `MinHash's speed against ${name}, signing 198 shingles`,
        value: against(signing[0], signing[i + 1], count),
      },
      {
        name: `MinHash's speed against ${name}, comparing`,
        value: against(comparing[0], comparing[i + 1], count ** 2),
      },
    ]),
    {
      name: `fromText's speed on ${TOKENS} words against minhash, which is given the shingles`,
      value: against(fromText, signing[1], count),
    },
  ];
}

/** The sets have `items` each, and share two thirds of them, which is a similarity of 0.5. */
function errorFigure({ name, sign, similarity }: Contestant, items: number, trials: number): Figure {
  let squares = 0;
  for (let trial = 0; trial < trials; trial++) {
    const union = makeKeys("short", (4 * items) / 3, 2 * items * trial) as string[];
    squares += (similarity(sign(union.slice(0, items)), sign(union.slice(items / 3))) - 0.5) ** 2;
  }
  return {
    name: `RMS error of ${name} at a similarity of 0.5, ${formatCount(trials)} pairs of ${formatCount(items)} items`,
    value: Math.sqrt(squares / trials).toFixed(4),
  };
}

function recallFigure(language: Language, count: number): Figure {
  const texts = Array.from({ length: count }, (_, n) => textOf(language, n));
  const whole = (tokens: string[]): MinHash => MinHash.fromText(tokens.join(language.between));
  const merged = (tokens: string[]): MinHash => OURS_MERGED.sign(shinglesOf(tokens));
  const outcomes = [whole, merged].map((sign) => {
    const index = new SimilarityIndex();
    for (const [n, { tokens }] of texts.entries()) index.add(n, sign(tokens));
    const answers = texts.map(({ edited }) => index.query(whole(edited)));
    const found = answers.filter((matches, n) => matches.some(({ id }) => id === n)).length;
    return `${((100 * found) / count).toFixed(2)}%, and ${answers.flat().length - found} wrong`;
  });
  return {
    name: `Found of ${formatCount(count)} ${language.name} texts with 5% replaced: signed whole; as ten saved and merged`,
    value: outcomes.join("; "),
  };
}

async function queryFigures(sizes: readonly number[], queries: number): Promise<Figure[]> {
  const indexes = sizes.map(() => new SimilarityIndex());
  const edited: MinHash[] = [];
  for (let n = 0; n < Math.max(...sizes); n++) {
    const text = textOf(ENGLISH, n);
    const signature = MinHash.fromText(text.tokens.join(" "));
    for (const [i, index] of indexes.entries()) if (n < sizes[i]) index.add(n, signature);
    if (n < queries) edited.push(MinHash.fromText(text.edited.join(" ")));
  }
  const works = indexes.map((index) => () => edited.map((signature) => index.query(signature)));
  const seconds = await inTurns(works, 15);
  return indexes.map(({ size, byteLength }, i) => ({
    name: `A query among ${formatCount(size)} texts, and the index's memory for each`,
    value: `${((seconds[i] * 1e6) / queries).toFixed(1)} µs; ${formatCount(byteLength / size)} bytes`,
  }));
}

async function memoryFigure({ name, sign }: Contestant, copies: number): Promise<Figure> {
  let n = 0;
  const bytes = await memoryOfEach(copies, () => sign(shinglesOf(textOf(ENGLISH, n++).tokens)));
  return { name: `Memory of ${name} for a text of ${TOKENS} words`, value: `${formatCount(bytes)} bytes` };
}

/** MinHash beside its peers and the exact answer, and how well and how fast its index finds edited texts. */
export async function minhashFigures(scale: number): Promise<Figure[]> {
  const scaled = (count: number): number => Math.ceil(count * scale);
  const figures = await speedFigures(scaled(200));
  for (const items of [10, 30]) figures.push(await smallSetFigure(items, scaled(500)));
  for (const contestant of [OURS, OURS_MERGED, MINHASH_PACKAGE, BLOOM_FILTERS]) {
    figures.push(errorFigure(contestant, 30, scaled(2000)), errorFigure(contestant, 3000, scaled(200)));
  }
  figures.push(...[ENGLISH, CHINESE].map((language) => recallFigure(language, scaled(2000))));
  figures.push(...(await queryFigures([1000, 10_000, 100_000].map(scaled), scaled(1000))));
  for (const contestant of [OURS, ...PEERS]) figures.push(await memoryFigure(contestant, scaled(500)));
  return figures;
}
