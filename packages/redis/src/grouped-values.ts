/*
 * Reads and writes that arrive together, in one script. A command costs the client more than a claim's own work does.
 *
 * A proxy may send a script to the server of its first key. So a group settles only the keys that it finds, and one that it
 * does not find is asked for alone.
 */
import { hasCode, messageOf } from "@pds/core";
import { Gatherer, OnceATurn } from "@pds/storage/internal";
import type { Argument } from "./clients";
import { type Connection, textOf } from "./connection";
import { headerSize } from "./stored-forms";
import { argumentsOf, COMPARE_AND_SET, resultOf, type Swap, type SwapResult, Values } from "./values";

/** Keys in a group, and the largest value that is written in one. The server does nothing else meanwhile. */
const GROUP = 32;
const LARGEST_VALUE = 2 ** 16;

const NOT_FOUND = 0;

const GET_EACH = `
local replies = {}
for i, key in ipairs(KEYS) do
  local value = redis.pcall('GET', key)
  replies[i] = type(value) == 'string' and value or ${NOT_FOUND}
end
return replies`;

/**
 * Each key has the five arguments of COMPARE_AND_SET, and its reply. A write that is refused is left to be sent alone, so
 * that the client hears the error: on READONLY it may go to the new primary. An error after the write comes in a list.
 */
const COMPARE_AND_SET_EACH = `
local function swap(KEYS, ARGV) ${COMPARE_AND_SET} end
local replies = {}
for i, key in ipairs(KEYS) do
  local isDone, reply = pcall(swap, {key}, {unpack(ARGV, 5 * i - 4, 5 * i)})
  if isDone then replies[i] = reply
  elseif redis.pcall('GET', key) ~= ARGV[5 * i] then replies[i] = ${NOT_FOUND}
  else replies[i] = {type(reply) == 'table' and reply.err or reply} end
end
return replies`;

export class GroupedValues extends Values {
  private readonly reads: Gatherer<string, unknown>;
  private readonly swaps: Gatherer<Swap, unknown>;
  private mayGroup: boolean;

  constructor(connection: Connection) {
    super(connection);
    this.mayGroup = !connection.driver.isCluster;
    this.reads = this.gatherer(
      GET_EACH,
      (key) => key,
      () => [],
    );
    this.swaps = this.gatherer(COMPARE_AND_SET_EACH, ({ key }) => key, argumentsOf);
  }

  override async get(key: string): Promise<Uint8Array | undefined> {
    const reply = this.mayGroup ? await this.reads.join([key]) : NOT_FOUND;
    return reply === NOT_FOUND ? super.get(key) : (reply as Uint8Array);
  }

  override async compareAndSet(swap: Swap): Promise<SwapResult> {
    // Only a token shows that the key which was found is the one that was read.
    const isWrapped = swap.expected !== undefined && headerSize(swap.expected) > 0;
    const joins = this.mayGroup && isWrapped && swap.next.length <= LARGEST_VALUE;
    const reply = joins ? await this.swaps.join([swap]) : NOT_FOUND;
    if (Array.isArray(reply)) throw new Error(textOf(reply[0]));
    return reply === NOT_FOUND ? super.compareAndSet(swap) : resultOf(reply);
  }

  private gatherer<Item>(
    script: string,
    keyOf: (item: Item) => string,
    argumentsOf: (item: Item) => Argument[],
  ): Gatherer<Item, unknown> {
    const turns = new OnceATurn();
    return new Gatherer(GROUP, this.connection.timeout, (take) =>
      turns.run(async () => {
        // The calls that one reply has set going join within a microtask.
        await undefined;
        const keys: string[] = [];
        const args: Argument[] = [];
        for (const [item] of take()) {
          keys.push(keyOf(item));
          args.push(...argumentsOf(item));
        }
        return (keys.length > 1 && (await this.runUnlessRefused(script, keys, args))) || keys.map(() => NOT_FOUND);
      }),
    );
  }

  /** A refusal may be of one key only, as by an access rule, or of any two together, by a proxy. */
  private async runUnlessRefused(script: string, keys: string[], args: Argument[]): Promise<unknown[] | undefined> {
    try {
      return (await this.connection.runOnKeys(script, keys, args)) as unknown[];
    } catch (error) {
      if (hasCode(error, "PDS_UNAVAILABLE")) throw error;
      if (/CROSSSLOT/.test(messageOf(error))) this.mayGroup = false;
      return undefined;
    }
  }
}
