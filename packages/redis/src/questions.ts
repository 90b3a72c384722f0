import { batchesOf, settle } from "@pds/core";
import type { Hasher, Item } from "@pds/hash";
import { inBatches } from "./batches";

/** An item's hash, and its place among the items of its call. */
export interface Question {
  readonly position: number;
  readonly low: number;
  readonly high: number;
}

/** Runs a script on one shard. Its reply has a 1 or 0 for each question. It may call `fail` before it rejects. */
type AskShard = (shard: number, batch: readonly Question[], fail: () => void) => Promise<unknown>;

/** Hashes a call's items at once, and has `ask` answer them. A bad item throws, once those before it have been asked about. */
export async function askAbout(
  hasher: Hasher,
  items: Iterable<Item>,
  ask: (questions: readonly Question[]) => Promise<boolean[]>,
): Promise<boolean[]> {
  const questions: Question[] = [];
  const hashing = settle(() =>
    hasher.hashMany(items, (hashes, count) => {
      for (let i = 0; i < count; i++)
        questions.push({ position: questions.length, low: hashes[2 * i], high: hashes[2 * i + 1] });
    }),
  );
  const answers = await ask(questions);
  if (hashing.status === "rejected") throw hashing.reason;
  return answers;
}

/** Sorts the questions into a shared filter's shards, and gives the answers in the items' order. */
export async function askShards(
  questions: readonly Question[],
  shardCount: number,
  itemsPerScript: number,
  askShard: AskShard,
): Promise<boolean[]> {
  const byShard = new Map<number, Question[]>();
  for (const question of questions) {
    const shard = Math.floor(((question.high >>> 0) * shardCount) / 2 ** 32);
    const group = byShard.get(shard) ?? [];
    group.push(question);
    byShard.set(shard, group);
  }
  const answers = questions.map(() => false);
  let hasFailed = false;
  const fail = (): void => {
    hasFailed = true;
  };
  await inBatches([...byShard], async ([shard, group]) => {
    // In turn within a shard, so that of two equal items the first is the new one.
    for (const batch of batchesOf(group, itemsPerScript)) {
      // Once the call has failed, nobody would hear that these items were new.
      if (hasFailed) return;
      try {
        const replies = (await askShard(shard, batch, fail)) as number[];
        for (const [i, { position }] of batch.entries()) answers[position] = replies[i] === 1;
      } catch (error) {
        fail();
        throw error;
      }
    }
  });
  return answers;
}
