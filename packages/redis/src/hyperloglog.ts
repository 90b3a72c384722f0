import {
  decodeStored,
  entriesOf,
  hasCode,
  indexOfEntry,
  normalizeKey,
  oneOrMoreKeys,
  Pacer,
  REDIS_PRECISION,
  REDIS_REGISTERS,
  type RegisterEntry,
  rankOfEntry,
  redisRegistersOf,
} from "@pds/core";
import { murmur64a } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { encodeHyperLogLog, type SketchLike } from "@pds/redis-compat-encoding";
import { inBatches } from "./batches";
import { Connection, type RedisClient, type RedisOptions } from "./connection";
import { APPLY_EXPIRY, type Expiry, expiryArgument, readLife } from "./expiry";
import { itemsRaising } from "./preimage";
import { headerSize, nativeRegisters, toValue } from "./stored-forms";
import { Values } from "./values";

/** Up to this many registers, PFADD costs less than reading and rewriting the value. */
const FEW_REGISTERS = 256;

/** ARGV: expiry, 8-byte items end to end. */
const ADD_ITEMS = `
${readLife("true")}
for first = 0, math.max(0, #ARGV[2] - 8), 8000 do
  local items = {}
  for at = first, math.min(first + 8000, #ARGV[2]) - 8, 8 do items[#items + 1] = ARGV[2]:sub(at + 1, at + 8) end
  redis.call('PFADD', KEYS[1], unpack(items))
end
${APPLY_EXPIRY}
return 1`;

/** The entries that would raise a register of `stored`, and if they are many, the whole value with them in it. */
function planMerge(
  key: string,
  stored: Uint8Array | undefined,
  entries: readonly RegisterEntry[],
): { higher: RegisterEntry[]; merged?: Uint8Array } {
  const registers = stored ? nativeRegisters(key, stored) : new Uint8Array(REDIS_REGISTERS);
  const higher = entries.filter((entry) => rankOfEntry(entry) > registers[indexOfEntry(entry)]);
  if (higher.length <= FEW_REGISTERS) return { higher };
  for (const entry of higher) registers[indexOfEntry(entry)] = rankOfEntry(entry);
  return {
    higher,
    merged: encodeHyperLogLog({ precision: REDIS_PRECISION, hasher: murmur64a(), registers: () => registers }),
  };
}

/**
 * Merges registers into a key beside any other writers. False, changing nothing, if the key holds anything but Redis's
 * own HyperLogLog: that is left to `Values.update`, which converts a sketch in our form and explains the rest.
 */
export async function mergeNatively(
  connection: Connection,
  key: string,
  entries: readonly RegisterEntry[],
  expiry: Expiry,
  pacer: Pacer,
): Promise<boolean> {
  let missing = entries;
  try {
    if (entries.length > FEW_REGISTERS) {
      const stored = await connection.getFromPrimary(key);
      const { higher, merged } = await pacer.run(() => planMerge(key, stored, entries));
      if (merged && (await new Values(connection).compareAndSet({ key, expected: stored, next: merged, expiry })).isSet)
        return true;
      // A busy key could defeat compare-and-set for ever. PFADD cannot lose a race.
      missing = higher;
    }
    await pacer.run(() => connection.run(ADD_ITEMS, key, [expiryArgument(expiry), itemsRaising(missing)]));
    return true;
  } catch (error) {
    if (hasCode(error, "PDS_CORRUPT")) return false;
    throw error;
  }
}

function openValue(key: string, value: Uint8Array): HyperLogLog {
  return decodeStored(key, () => HyperLogLog.fromRegisters(redisRegistersOf(HyperLogLog.fromBytes(value))));
}

/** The union of HyperLogLog keys, across cluster slots. A missing key is empty. */
export async function readHyperLogLog(
  client: RedisClient,
  keys: string | Iterable<string>,
  options: RedisOptions = {},
): Promise<HyperLogLog> {
  const connection = new Connection(client, options);
  const pacer = new Pacer();
  const union = new HyperLogLog();
  function add(key: string, stored: Uint8Array): void {
    const isWrapped = headerSize(stored) > 0;
    union.merge(
      isWrapped ? openValue(key, toValue(key, stored)) : HyperLogLog.fromRegisters(nativeRegisters(key, stored)),
    );
  }
  await inBatches(oneOrMoreKeys(keys), async (key) => {
    const stored = await connection.get(key);
    if (stored) await pacer.run(() => add(key, stored));
  });
  return union;
}

/** Merges a sketch into a key, atomically and keeping the key's TTL. Only Redis's hasher and precision are accepted. */
export async function mergeHyperLogLog(
  client: RedisClient,
  key: string,
  sketch: SketchLike,
  options: RedisOptions = {},
): Promise<void> {
  const registers = Uint8Array.from(redisRegistersOf(sketch));
  const connection = new Connection(client, options);
  const name = normalizeKey(key);
  const pacer = new Pacer();
  if (await mergeNatively(connection, name, entriesOf(registers), "keep", pacer)) return;
  function apply(current: Uint8Array | undefined): Uint8Array {
    const merged = HyperLogLog.fromRegisters(registers);
    return (current ? merged.merge(openValue(name, current)) : merged).toBytes();
  }
  await new Values(connection).update(name, (stored) => apply(stored && toValue(name, stored)), "keep", pacer);
}
