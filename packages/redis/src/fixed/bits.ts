/*
 * The shards of one generation of a SharedBloomFilter. A rebuild marks the shards that it will replace, in their ids:
 *
 *   5f0c9a7731be04d2      unmarked
 *   5f0c9a77+0000003      marked by the third attempt
 *
 * A mark is only ever raised, and is taken off only for an attempt that is over. So a command that comes late cannot undo
 * a later attempt's. To a release that knows nothing of rebuilds, a marked shard is another filter's, which is an error.
 */
import { locate } from "@pds/bloom/internal";
import { batchesOf } from "@pds/core";
import { inBatches } from "../batches";
import type { Argument } from "../clients";
import { askShards, type Question } from "../questions";
import { ID_BYTES, shardPrefix } from "../shards";
import { type ExpiresAt, FIXED, type Generation, type ManifestKey } from "./manifest";
import { removeMarker } from "./marker";

/** Bits in one script, so that none blocks the server for over about a millisecond. */
const BITS_PER_SCRIPT = 1024;

const LOST = -1;

/** What each script starts with. ARGV[1] is the id. `mark` is 0 if there is none. */
const READ_MARK = `
local head, mark = redis.call('GETRANGE', KEYS[1], 0, 15), 0
if head ~= ARGV[1] then
  mark = head:sub(1, 9) == ARGV[1]:sub(1, 8) .. '+' and tonumber(head:sub(10))
  if not mark then return ${LOST} end
end`;

// ARGV: the id, the bits an item has, then every item's offsets. Each returns a 1 or 0 for each item, and then the mark.
export const ADD = `${READ_MARK}
local hashes, answers = tonumber(ARGV[2]), {}
for first = 3, #ARGV, hashes do
  local fields, isNew = {}, 0
  for i = 0, hashes - 1 do
    fields[4 * i + 1], fields[4 * i + 2], fields[4 * i + 3], fields[4 * i + 4] = 'SET', 'u1', ARGV[first + i], '1'
  end
  for _, old in ipairs(redis.call('BITFIELD', KEYS[1], unpack(fields))) do
    if old == 0 then isNew = 1 end
  end
  answers[#answers + 1] = isNew
end
answers[#answers + 1] = mark
return answers`;

export const HAS = `${READ_MARK}
local hashes, answers = tonumber(ARGV[2]), {}
for first = 3, #ARGV, hashes do
  local bit = 1
  for at = first, first + hashes - 1 do
    bit = redis.call('GETBIT', KEYS[1], ARGV[at])
    if bit == 0 then break end
  end
  answers[#answers + 1] = bit
end
answers[#answers + 1] = mark
return answers`;

const COUNT_BITS = `${READ_MARK} return { redis.call('BITCOUNT', KEYS[1], ${ID_BYTES}, -1), mark }`;

// ARGV: the id, the attempt.
const MARK = `${READ_MARK}
if mark < tonumber(ARGV[2]) then redis.call('SETRANGE', KEYS[1], 8, string.format('+%07d', ARGV[2])) end
return 1`;
const UNMARK = `${READ_MARK}
if mark > 0 and mark <= tonumber(ARGV[2]) then redis.call('SETRANGE', KEYS[1], 0, ARGV[1]) end
return 1`;

// ARGV: the id, a time or "". Extending gives no end to a shard that has none, so it is harmless if it comes late.
const SET_EXPIRY = `${READ_MARK}
if ARGV[2] == '' then redis.call('PERSIST', KEYS[1]) else redis.call('PEXPIREAT', KEYS[1], ARGV[2]) end
return 1`;
const EXTEND = `${READ_MARK}
local time, left = redis.call('TIME'), redis.call('PTTL', KEYS[1])
if left >= 0 and time[1] * 1000 + time[2] / 1000 + left < tonumber(ARGV[2]) then redis.call('PEXPIREAT', KEYS[1], ARGV[2]) end
return 1`;

const DELETE = `${READ_MARK} return redis.call('UNLINK', KEYS[1])`;

/** What a generation said, and whether any shard that said it was marked. Or else the shard that was not there. */
export type Answer<T> = { readonly value: T; readonly isMarked: boolean } | { readonly lostShard: number };

export type Hash = Omit<Question, "position">;

/** Runs a script whose reply ends in the mark. */
type Run = (script: string, shard: number, args?: Argument[]) => Promise<number[]>;

export class Bits {
  readonly generation: Generation;
  /** What its keys start with. */
  readonly prefix: string;
  private readonly key: ManifestKey;

  constructor(key: ManifestKey, generation: Generation) {
    this.key = key;
    this.generation = generation;
    this.prefix = shardPrefix(key.name, generation.isRebuilt ? generation.id : undefined);
  }

  ask(script: string, questions: readonly Question[]): Promise<Answer<boolean[]>> {
    const { shape } = this.generation;
    return this.answer((run) =>
      askShards(questions, shape.segments, this.itemsPerScript, (shard, batch) => {
        const offsets = batch.flatMap(({ low, high }) =>
          locate(shape, low, high).bits.map((bit) => `${8 * ID_BYTES + bit}`),
        );
        return run(script, shard, [`${shape.hashes}`, ...offsets]);
      }),
    );
  }

  /**
   * Adds items in no order, so that a shard's scripts need not wait a round trip for each other, as they do in `ask`.
   * False if a shard is lost.
   */
  async fill(hashes: readonly Hash[]): Promise<boolean> {
    const parts = Array.from(batchesOf(hashes, this.itemsPerScript * this.generation.shape.segments), (part) =>
      part.map(({ low, high }, position) => ({ position, low, high })),
    );
    return (await inBatches(parts, (part) => this.ask(ADD, part))).every((answer) => "value" in answer);
  }

  countBits(): Promise<Answer<number>> {
    return this.answer(async (run) => {
      let setBits = 0;
      for (const shard of this.shards()) setBits += (await run(COUNT_BITS, shard))[0];
      return setBits;
    });
  }

  /** One at a time: each may allocate megabytes, and a server that is out of memory should be asked only once. */
  async make(expiresAt: () => number): Promise<void> {
    for (const shard of this.shards()) {
      await this.run(FIXED.makeShard, shard, FIXED.makeArguments(this.generation, shard, `${expiresAt()}`));
    }
  }

  /** A shard that is lost needs no mark: whoever misses it reads the manifest too. */
  async mark(attempt: number): Promise<void> {
    await this.runOnEach(MARK, `${attempt}`);
  }

  /** Takes off the marks of this attempt and of earlier ones. */
  async unmark(attempt: number): Promise<void> {
    await this.runOnEach(UNMARK, `${attempt}`);
  }

  /** False if a shard is lost. */
  setExpiry(at: ExpiresAt): Promise<boolean> {
    return this.runOnEach(SET_EXPIRY, `${at ?? ""}`);
  }

  async extend(until: number): Promise<void> {
    await this.runOnEach(EXTEND, `${until}`);
  }

  async delete(): Promise<void> {
    await this.runOnEach(DELETE);
    if (this.generation.isRebuilt) await removeMarker(this.key, this.generation.id);
  }

  private get itemsPerScript(): number {
    return Math.floor(BITS_PER_SCRIPT / this.generation.shape.hashes);
  }

  private async answer<T>(work: (run: Run) => Promise<T>): Promise<Answer<T>> {
    let isMarked = false;
    let lostShard: number | undefined;
    try {
      const value = await work(async (script, shard, args) => {
        const reply = (await this.run(script, shard, args)) as number[] | typeof LOST;
        if (reply === LOST) {
          lostShard ??= shard;
          throw new Error(`Shard ${shard} is lost.`);
        }
        isMarked ||= reply.at(-1) !== 0;
        return reply;
      });
      return { value, isMarked };
    } catch (error) {
      if (lostShard === undefined) throw error;
      return { lostShard };
    }
  }

  private shards(): number[] {
    return Array.from({ length: this.generation.shape.segments }, (_, shard) => shard);
  }

  private run(script: string, shard: number, args: Argument[] = []): Promise<unknown> {
    return this.key.connection.run(script, this.prefix + shard, [this.generation.id, ...args]);
  }

  private async runOnEach(script: string, ...args: Argument[]): Promise<boolean> {
    return !(await inBatches(this.shards(), (shard) => this.run(script, shard, args))).includes(LOST);
  }
}
