import { errorRateAt, planBloomFilter } from "@pds/bloom";
import { formatBytes } from "@pds/input";
import type { Command } from "commander";
import { toJson, toPercent } from "../printing/escapes";
import { formatFacts, write } from "../printing/output";
import { parseCount, parseRate } from "./flags/amounts";
import { examples } from "./flags/shared";
import { fromOptions } from "./flags/usage";

const LOADS = [1, 1.5, 2, 4];

async function plan({
  capacity,
  errorRate,
  json,
}: {
  capacity: number;
  errorRate: number;
  json?: boolean;
}): Promise<void> {
  const options = { capacity, errorRate };
  const size = fromOptions(() => planBloomFilter(options));
  const rates = LOADS.map((load) => ({
    load,
    items: Math.round(load * capacity),
    errorRate: errorRateAt(options, load * capacity),
  }));
  const facts = {
    size: `${formatBytes(size.bytes)} (${size.bytes} bytes, ${(size.bits / capacity).toFixed(2)} bits an item)`,
    hashes: size.hashes,
    ...Object.fromEntries(rates.map((rate) => [`rate at ${rate.load}x capacity`, toPercent(rate.errorRate)])),
  };
  await write(json ? `${toJson({ ...options, ...size, rates })}\n` : formatFacts(facts));
}

export function declarePlan(program: Command): void {
  program
    .command("plan")
    .description("size a Bloom filter, and show its rate past capacity")
    .requiredOption("--capacity <count>", "how many distinct items it will hold", parseCount)
    .option("--error-rate <rate>", "its false-positive rate", parseRate, 0.01)
    .option("--json", "print JSON")
    .addHelpText("after", examples("pds plan --capacity 10M --error-rate 1%"))
    .action(plan);
}
