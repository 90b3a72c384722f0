import { corrupt, describe, hasCode, messageOf, normalizeKey } from "@pds/core";
import { type RedisBloomChunk, RedisBloomFilter } from "@pds/redis-compat-encoding";
import type { Argument } from "./clients";
import { Connection, explainWrongType, type RedisClient, type RedisOptions } from "./connection";
import { randomHex } from "./hex";
import { endingInSameSlot } from "./slots";

const DOWNLOAD_ATTEMPTS = 3;

/** A script keeps its whole reply in the server's memory, and holds up other clients while it runs. */
const MOST_BYTES_AT_ONCE = 2 ** 26;

/**
 * Every iterator and chunk of a filter, at one instant. Returns nothing for a larger filter, and after any error:
 * the commands are then sent one by one, which explains it.
 */
const DUMP_AT_ONCE = `
local replies, iterator = {}, 0
while true do
  local reply = redis.pcall('BF.SCANDUMP', KEYS[1], iterator)
  if reply.err or reply[1] > ${MOST_BYTES_AT_ONCE} then return {} end
  if reply[1] == 0 then return replies end
  iterator = reply[1]
  replies[#replies + 1] = reply
end`;

/** If this process dies part-way, the server drops what it had sent after this long. */
const EXPIRE_UPLOAD = "return redis.call('PEXPIRE', KEYS[1], 3600000)";

/** KEYS: the upload, the destination. Returns the type of a destination that is no Bloom filter, or else 1. */
const PUBLISH = `
local kind = redis.call('TYPE', KEYS[2]).ok
if kind ~= 'none' and kind ~= redis.call('TYPE', KEYS[1]).ok and redis.call('EXISTS', KEYS[1]) == 1 then return kind end
local left = redis.call('PTTL', KEYS[2])
redis.call('RENAME', KEYS[1], KEYS[2])
if left > 0 then redis.call('PEXPIRE', KEYS[2], left) else redis.call('PERSIST', KEYS[2]) end
return 1`;

/** `fullKey` has the client's keyPrefix already, since neither client adds it to a module's raw commands. */
async function callModule(
  connection: Connection,
  command: string,
  fullKey: string,
  args: Argument[],
): Promise<unknown> {
  try {
    return await connection.waitFor(connection.driver.send(fullKey, [command, fullKey, ...args]));
  } catch (cause) {
    const message = messageOf(cause);
    if (/unknown command/i.test(message)) {
      throw new Error(
        `The server has no ${command}: it lacks the RedisBloom module. SharedBloomFilter works without one.`,
        { cause },
      );
    }
    if (/not found/i.test(message))
      throw new Error(`There is no RedisBloom filter at ${JSON.stringify(fullKey)}.`, { cause });
    throw explainWrongType(fullKey, cause);
  }
}

async function scanDump(connection: Connection, fullKey: string): Promise<RedisBloomChunk[]> {
  const chunks: RedisBloomChunk[] = [];
  for (;;) {
    const reply = await callModule(connection, "BF.SCANDUMP", fullKey, [`${chunks.at(-1)?.iterator ?? 0}`]);
    const [iterator, data] = reply as [number, Uint8Array];
    if (Number(iterator) === 0) return chunks;
    chunks.push({ iterator: Number(iterator), data });
  }
}

/** True if `later` has the same chunks as `earlier`, and in them every bit that it has. The header's counts may differ. */
function covers(later: readonly RedisBloomChunk[], earlier: readonly RedisBloomChunk[]): boolean {
  if (later.length !== earlier.length) return false;
  return earlier.slice(1).every(({ iterator, data }, i) => {
    const other = later[i + 1];
    if (other.iterator !== iterator) return false;
    for (let at = 0; at < data.length; at++) {
      if ((data[at] & ~other.data[at]) !== 0) return false;
    }
    return true;
  });
}

/** Adding items only ever sets bits. So if a second reading has lost one, the filter was replaced in between. */
async function downloadInSteps(connection: Connection, fullKey: string): Promise<RedisBloomFilter> {
  let earlier = await scanDump(connection, fullKey);
  for (let attempt = 1; attempt <= DOWNLOAD_ATTEMPTS; attempt++) {
    const later = await scanDump(connection, fullKey);
    try {
      if (covers(later, earlier)) return RedisBloomFilter.load(later);
    } catch (error) {
      // A filter that grew a layer meanwhile no longer matches its header.
      if (!hasCode(error, "PDS_CORRUPT") || attempt === DOWNLOAD_ATTEMPTS) throw error;
    }
    earlier = later;
  }
  throw new Error(
    `The RedisBloom filter at ${JSON.stringify(fullKey)} kept being replaced during the download. Try again.`,
  );
}

/**
 * Copies a RedisBloom filter from the server: one version of it, even if an upload replaces it meanwhile.
 * Items added while it runs may or may not be in the copy.
 *
 * Up to 64 MiB it is read at one instant. A larger filter is read twice, and again if the readings disagree. That
 * catches a replacement, though not several within one download that leave the same mixture twice.
 */
export async function downloadRedisBloom(
  client: RedisClient,
  key: string,
  options: RedisOptions = {},
): Promise<RedisBloomFilter> {
  const connection = new Connection(client, options);
  const name = normalizeKey(key);
  const replies = (await connection.run(DUMP_AT_ONCE, name)) as [number, Uint8Array][];
  if (replies.length > 0) return RedisBloomFilter.load(replies.map(([iterator, data]) => ({ iterator, data })));
  return downloadInSteps(connection, await connection.fullKey(name));
}

/**
 * Puts a filter at `key`, replacing any filter there and keeping its TTL. A failed upload leaves the key as it was.
 *
 * It refuses a key of another type, and may have to be repeated if its slot is migrating.
 */
export async function uploadRedisBloom(
  client: RedisClient,
  key: string,
  filter: RedisBloomFilter,
  options: RedisOptions = {},
): Promise<void> {
  const connection = new Connection(client, options);
  if (typeof filter?.dump !== "function")
    throw new TypeError(`filter must be a RedisBloomFilter, got ${describe(filter)}.`);
  const chunks = filter.dump();
  const fullKey = await connection.fullKey(normalizeKey(key));
  const ending = endingInSameSlot(fullKey, `:upload:${randomHex(8)}:`);
  try {
    for (const { iterator, data } of chunks) {
      await callModule(connection, "BF.LOADCHUNK", fullKey + ending, [`${iterator}`, data]);
      await connection.run(EXPIRE_UPLOAD, key + ending);
    }
    const reply = await connection.waitFor(connection.evaluate(PUBLISH, [key + ending, key], []));
    if (reply !== 1)
      throw corrupt(`Key ${JSON.stringify(key)} holds a ${reply}, not a RedisBloom filter. Delete it first.`);
  } catch (error) {
    // If this fails too, the first error is the one that explains it, and the upload expires.
    const cleaning = Promise.allSettled([connection.delete([key + ending])]);
    if (!hasCode(error, "PDS_UNAVAILABLE")) await cleaning;
    throw error;
  }
}
