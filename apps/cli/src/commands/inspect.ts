import { WindowedBloomFilter } from "@pds/bloom";
import { CountMinSketch, TopK, type TopKEntry } from "@pds/frequency";
import type { Hasher } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { decode } from "@pds/input";
import { MinHash } from "@pds/minhash";
import { QuantileSketch } from "@pds/quantiles";
import { RibbonFilter } from "@pds/ribbon";
import { ThetaSketch } from "@pds/theta";
import type { Command } from "commander";
import { keyOf } from "../aggregating/top-items";
import { toJson } from "../printing/escapes";
import { formatFacts, writeAll } from "../printing/output";
import { cellsOf, headerOf } from "../printing/rows";
import { summaryOf } from "../printing/summary";
import { describeKeyKind, isPlain, keyKindIn } from "../saved/key-seed";
import { openSaved, type Structure } from "../saved/open";
import { StoredHistory } from "../saved/stored-history";
import { parseLimit } from "./flags/amounts";
import { examples } from "./flags/shared";

interface InspectOptions {
  limit: number;
  json?: boolean;
}

function pick<T>(source: T, ...names: (keyof T)[]): object {
  return Object.fromEntries(names.map((name) => [name, source[name] ?? null]));
}

function factsOf(structure: Structure): object {
  if (structure instanceof HyperLogLog) {
    return { count: structure.count(), ...structure.bounds(), ...pick(structure, "precision", "standardError") };
  }
  if (structure instanceof ThetaSketch) {
    return { count: structure.count(), ...structure.bounds(), ...pick(structure, "precision", "isExact") };
  }
  if (structure instanceof StoredHistory) return structure.facts;
  if (structure instanceof RibbonFilter) return pick(structure, "size", "errorRate");
  if (structure instanceof CountMinSketch) return pick(structure, "total", "error", "confidence", "conservative");
  if (structure instanceof MinHash) return pick(structure, "size");
  if (structure instanceof TopK) return pick(structure, "total", "k");
  if (structure instanceof QuantileSketch) {
    return { ...summaryOf(structure), ...pick(structure, "sum", "mean", "relativeError") };
  }
  return { ...structure.stats(), ...(structure instanceof WindowedBloomFilter && { window: structure.window }) };
}

function hasherFacts(hasher: Hasher): object {
  const keys = keyKindIn(hasher);
  const seed = `0x${hasher.seed.toString(16)}`;
  return { hasher: hasher.algorithm, seed, ...(!isPlain(keys) && { keys: describeKeyKind(keys) }) };
}

function* tableOf(entries: readonly TopKEntry[]): Iterable<string> {
  yield `\n${headerOf(["item", "count", "lower", "upper"])}`;
  for (const { item, count, lower, upper } of entries) yield `${cellsOf([keyOf(item)])}${count}\t${lower}\t${upper}\n`;
}

async function inspect(path: string, { limit, json }: InspectOptions): Promise<void> {
  const { structure, hasher, ...file } = await openSaved(path);
  const facts = { ...file, ...(hasher && hasherFacts(hasher)), ...factsOf(structure) };
  const entries = structure instanceof TopK ? structure.list().slice(0, limit) : undefined;
  const top = entries?.map((entry) => ({ ...entry, item: decode(keyOf(entry.item)) }));
  await writeAll(
    json ? [`${toJson({ ...facts, top })}\n`] : [formatFacts(facts), ...(entries ? tableOf(entries) : [])],
  );
}

export function declareInspect(program: Command): void {
  program
    .command("inspect")
    .description("describe a saved sketch, filter or history, or a Redis HyperLogLog value")
    .argument("<file>")
    .option("--limit <count>", "how many of a saved top's items to list", parseLimit, 10)
    .option("--json", "print JSON")
    .addHelpText("after", examples("pds inspect week.hll", "redis-cli --raw GET uv:/:2026-10-08 | pds inspect -"))
    .action(inspect);
}
