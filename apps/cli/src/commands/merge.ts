import { fstatSync, statSync } from "node:fs";
import { HyperLogLog } from "@pds/hyperloglog";
import { InputError, inputsOf, nameOf, UsageError } from "@pds/input";
import { ThetaSketch } from "@pds/theta";
import type { Command } from "commander";
import { describeKeyKind, keyKindIn } from "../saved/key-seed";
import { inFile, openSaved, type Saved, type Structure } from "../saved/open";
import { checkDestination, replaceFile } from "../saved/replace";
import { examples } from "./flags/shared";

/** A structure that takes in another of its own kind. */
interface Mergeable {
  merge(other: Structure): Structure;
}

/** These add up what they merge. The others keep a set, to which a repeat adds nothing. */
const COUNTING_KINDS: readonly Saved["kind"][] = ["CuckooFilter", "CountMinSketch", "TopK", "QuantileSketch"];

function whyUnmergeable({ kind }: Saved): string {
  if (kind === "RibbonFilter") return "Give pds build all the items";
  if (kind === "SeenHistory") return "Only SeenHistory's own merge can, which knows the users";
  return "Only filters of a fixed capacity can";
}

/** Theta sketches wait to be united at once: a union of two drops hashes that a later, more precise one has room for. */
function mergeableOf(structure: Structure, waiting: ThetaSketch[]): Mergeable | undefined {
  // Its own merge refuses a lower precision, to which a union folds.
  if (structure instanceof HyperLogLog) return { merge: (other: HyperLogLog) => HyperLogLog.union([structure, other]) };
  if (!(structure instanceof ThetaSketch)) return "merge" in structure ? structure : undefined;
  return {
    merge(other: ThetaSketch): Structure {
      // This refuses another hasher now, while its file can be named.
      ThetaSketch.intersection([structure, other]);
      waiting.push(other);
      return structure;
    },
  };
}

function mergeInto(merged: Saved, next: Saved, path: string, waiting: ThetaSketch[]): void {
  const refusal = (reason: string): Error => new InputError(`${nameOf(path)}: ${reason}`);
  if (next.kind !== merged.kind)
    throw refusal(`it holds a ${next.kind}, and the files before it hold a ${merged.kind}`);
  // The libraries would tell only of different seeds.
  const [ourKeys, theirKeys] = [merged, next].map(({ hasher }) => hasher && describeKeyKind(keyKindIn(hasher)));
  if (ourKeys !== theirKeys) throw refusal(`it was made from ${theirKeys}, and the files before it from ${ourKeys}`);
  const structure = inFile(path, () => mergeableOf(merged.structure, waiting)?.merge(next.structure));
  if (!structure) throw refusal(`it holds a ${next.kind}, which cannot be merged. ${whyUnmergeable(next)}`);
  merged.structure = structure;
}

/** Also under another spelling, or through a link. */
function refuseRepeats(paths: readonly string[], { kind }: Saved): void {
  const earlier = new Map<string, string>();
  for (const path of paths) {
    const file = path === "-" ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true });
    const identity = `${file.dev} ${file.ino}`;
    const twin = earlier.get(identity);
    if (twin !== undefined) {
      const repeat = twin === path ? "is named twice" : `is the same file as ${nameOf(twin)}`;
      throw new UsageError(`${nameOf(path)} ${repeat}, and a ${kind} that is merged twice counts twice`);
    }
    earlier.set(identity, path);
  }
}

async function merge(output: string, files: readonly string[]): Promise<void> {
  const destination = checkDestination(output);
  const [first, ...others] = inputsOf(files);
  const merged = await openSaved(first);
  if (COUNTING_KINDS.includes(merged.kind)) refuseRepeats(files, merged);
  const waiting: ThetaSketch[] = [];
  for (const path of others) mergeInto(merged, await openSaved(path), path, waiting);
  const { structure } = merged;
  const whole = structure instanceof ThetaSketch ? ThetaSketch.union([structure, ...waiting]) : structure;
  await replaceFile(destination, whole.toBytes());
}

export function declareMerge(program: Command): void {
  program
    .command("merge")
    .summary("combine saved sketches or filters into one file")
    .description(
      "Combine saved sketches or filters of one kind, or Redis HyperLogLog values, into one file. Frequencies, quantiles and cuckoo filters add up: what is merged twice counts twice.",
    )
    .argument("<out>", "the file to write; name it as an input too to add to it")
    .argument("<in...>")
    .addHelpText("after", examples("pds merge week.hll monday.hll tuesday.hll"))
    .action(merge);
}
