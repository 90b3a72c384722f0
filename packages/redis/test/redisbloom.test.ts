import { downloadRedisBloom, uploadRedisBloom } from "@pds/redis";
import { RedisBloomFilter } from "@pds/redis-compat-encoding";
import { coded } from "@pds/testing/errors";
import { describeLive, freePort, redisCli, startRedis } from "@pds/testing/redis";
import { itemsOf, numbered, recorded } from "@pds/testing/vectors";
import { describe, expect, onTestFinished, test } from "vitest";
import { endingInSameSlot } from "../src/slots";
import { startProxy } from "./proxy";
import { clientFor, describeEverywhere, LIBRARIES } from "./setups";

const grown = recorded("redisbloom").find(({ name }) => name === "defaults, grown");
const chunks = grown.chunks.map(({ iterator, data }) => ({ iterator, data: Buffer.from(data, "base64") }));

async function serverWith(settings = []) {
  const server = await startRedis(async () => settings);
  onTestFinished(server.stop);
  return server;
}

/** Has a plain server give the recorded replies to BF.SCANDUMP, and keep what BF.LOADCHUNK sends in a list. */
function replay(name, [key, iterator, data]) {
  if (name === "BF.LOADCHUNK") return ["RPUSH", key, `${iterator} ${data.toString("base64")}`];
  if (name !== "BF.SCANDUMP") return undefined;
  if (`${key}` !== "app:filter") return ["EVAL", "return redis.error_reply('ERR not found')", "0"];
  const next = chunks.find((chunk) => chunk.iterator > Number(iterator)) ?? { iterator: 0, data: "" };
  return ["EVAL", "return { tonumber(ARGV[1]), ARGV[2] }", "0", `${next.iterator}`, next.data];
}

/** Has a plain server keep a filter as a list of chunks, which commands and scripts alike can dump. */
const SCANDUMP = `local function scandump(key, after)
  local chunks = redis.pcall('LRANGE', key, 0, -1)
  if chunks.err then return chunks end
  for i = 1, #chunks, 2 do
    if tonumber(chunks[i]) > tonumber(after) then return { tonumber(chunks[i]), chunks[i + 1] } end
  end
  return { 0, '' }
end `;

function emulate(name, [first, ...rest]) {
  if (name === "BF.LOADCHUNK") return ["RPUSH", first, ...rest];
  if (name === "BF.SCANDUMP") return ["EVAL", `${SCANDUMP} return scandump(KEYS[1], ARGV[1])`, "1", first, ...rest];
  const isDumping = name === "EVAL" && first.includes("BF.SCANDUMP");
  return isDumping
    ? [name, SCANDUMP + `${first}`.replace("redis.pcall('BF.SCANDUMP', ", "scandump("), ...rest]
    : undefined;
}

/** Filters of several layers, whose headers are the same and whose members are not. */
function twins() {
  return ["a", "b"].map((prefix) => {
    const filter = new RedisBloomFilter({ capacity: 10, errorRate: 1e-6 });
    filter.addEach(numbered(prefix, 300));
    return filter;
  });
}

const bytesOf = (filter) => Buffer.concat(filter.dump().map(({ data }) => data)).toString("hex");

async function expectNoMixture(uploader, downloader) {
  const versions = twins();
  await uploadRedisBloom(uploader, "filter", versions[0]);
  const seen = new Set();
  let isDone = false;
  const uploading = (async () => {
    for (let round = 0; !isDone; round++) await uploadRedisBloom(uploader, "filter", versions[round % 2]);
  })();
  for (let round = 0; round < 60 || seen.size < 2; round++)
    seen.add(bytesOf(await downloadRedisBloom(downloader, "filter")));
  isDone = true;
  await uploading;
  expect(seen).toEqual(new Set(versions.map(bytesOf)));
}

describeLive("RedisBloom transfers against recorded replies", () => {
  describe.each(LIBRARIES)("with %s", (library) => {
    async function setUp(rewrite) {
      const server = await serverWith();
      return {
        server,
        client: await clientFor({ library, nodes: [await startProxy(server, rewrite)], keyPrefix: "app:" }),
      };
    }

    test("a download answers as the server did, and an upload sends the server's chunks", async () => {
      const { server, client } = await setUp(replay);
      const filter = await downloadRedisBloom(client, "filter");
      expect([filter.info(), filter.hasEach(itemsOf(grown.items)).includes(false)]).toEqual([grown.info, false]);
      await expect(downloadRedisBloom(client, "gone")).rejects.toThrow(/no RedisBloom filter at "app:gone"/);
      await uploadRedisBloom(client, "copy", filter);
      expect(redisCli(server, "LRANGE", "app:copy", 0, -1).split("\n")).toEqual(
        grown.chunks.map(({ iterator, data }) => `${iterator} ${data}`),
      );
      expect([redisCli(server, "KEYS", "*"), redisCli(server, "TTL", "app:copy")]).toEqual(["app:copy", "-1"]);
    });

    test("an upload that fails part-way, or meets another type, leaves the old key and nothing else", async () => {
      let sent = 0;
      const { server, client } = await setUp((name, args) =>
        name === "BF.LOADCHUNK" && ++sent === 3
          ? ["EVAL", "return redis.error_reply('OOM refused')", "0"]
          : replay(name, args),
      );
      redisCli(server, "SET", "app:filter", "old");
      await expect(uploadRedisBloom(client, "filter", RedisBloomFilter.load(chunks))).rejects.toThrow(/OOM/);
      await expect(uploadRedisBloom(client, "filter", RedisBloomFilter.load(chunks))).rejects.toThrow(
        coded("PDS_CORRUPT", /string/),
      );
      expect([redisCli(server, "KEYS", "*"), redisCli(server, "GET", "app:filter")]).toEqual(["app:filter", "old"]);
    });

    test("downloads that race uploads each give one version", async () => {
      const { server, client } = await setUp(emulate);
      await expectNoMixture(
        client,
        await clientFor({ library, nodes: [await startProxy(server, emulate)], keyPrefix: "app:" }),
      );
    });

    test("a download in steps, as of a large filter, gives one version wherever it is replaced, or an error", async () => {
      let onStep = () => {};
      const { server, client } = await setUp((name, args) => {
        if (name === "BF.SCANDUMP") onStep();
        return name === "EVAL" ? undefined : emulate(name, args);
      });
      const versions = twins();
      const replaceFrom = (key) => redisCli(server, "COPY", key, "app:filter", "REPLACE");
      for (const [i, version] of versions.entries()) await uploadRedisBloom(client, `v${i}`, version);
      const steps = versions[0].dump().length + 1;
      for (let at = 1; at < 2 * steps; at++) {
        let step = 0;
        replaceFrom("app:v0");
        onStep = () => step++ === at && replaceFrom("app:v1");
        expect(versions.map(bytesOf)).toContain(bytesOf(await downloadRedisBloom(client, "filter")));
      }
      let step = 0;
      onStep = () => replaceFrom(`app:v${Math.floor(step++ / steps) % 2}`);
      await expect(downloadRedisBloom(client, "filter")).rejects.toThrow(/kept being replaced/);
    });

    test("a download of a string is PDS_CORRUPT", async () => {
      const { server, client } = await setUp(emulate);
      redisCli(server, "SET", "app:text", "kept");
      await expect(downloadRedisBloom(client, "text")).rejects.toThrow(coded("PDS_CORRUPT", /app:text/));
    });

    test("a server without the module is named as the cause", async () => {
      const { client } = await setUp((name) => (name.startsWith("BF.") ? ["NO.SUCH.COMMAND"] : undefined));
      await expect(downloadRedisBloom(client, "filter")).rejects.toThrow(/lacks the RedisBloom module/);
      await expect(uploadRedisBloom(client, "filter", new RedisBloomFilter())).rejects.toThrow(
        /lacks the RedisBloom module/,
      );
    });
  });

  test("an upload's temporary key is in the destination's slot", async () => {
    const server = await startRedis(async () => ["--cluster-enabled", "yes", "--cluster-port", `${await freePort()}`]);
    onTestFinished(server.stop);
    for (const key of ["plain", "a{b}c", "{}", "{}{a}", "a{b", "a}b{c}", "首页", ""]) {
      expect(Number(redisCli(server, "CLUSTER", "KEYSLOT", key + endingInSameSlot(key, ":upload:")))).toBe(
        Number(redisCli(server, "CLUSTER", "KEYSLOT", key)),
      );
    }
  });
});

const modulePath = process.env.REDISBLOOM_MODULE;
if (modulePath) {
  describeEverywhere(
    "RedisBloom transfers with the module",
    ({ open, target, cli, allKeys }) => {
      test("downloads that race uploads each give one version, and a string is PDS_CORRUPT", async () => {
        const client = await open();
        await expectNoMixture(client, await clientFor(target));
        cli("SET", "text", "kept");
        await expect(downloadRedisBloom(client, "text")).rejects.toThrow(coded("PDS_CORRUPT"));
      });

      test.each([
        { capacity: 50 },
        { capacity: 10_000_000, errorRate: 0.001 },
        { capacity: 50_000_000, errorRate: 0.001 },
      ])("a filter of %j goes there and back", async (options) => {
        const client = await open();
        const filter = new RedisBloomFilter(options);
        filter.addEach(numbered("ours", 1000));
        cli("BF.ADD", "filter", "replaced");
        cli("EXPIRE", "filter", 100_000);
        await uploadRedisBloom(client, "filter", filter);
        const more = numbered("theirs", 2000);
        expect(cli("BF.MADD", "filter", ...more).split("\n")).toEqual(filter.addEach(more).map((isNew) => `${+isNew}`));
        const [ours, theirs] = [filter, await downloadRedisBloom(client, "filter")].map((each) =>
          Buffer.concat(each.dump().map(({ data }) => data)),
        );
        expect([ours.equals(theirs), allKeys(), cli("TTL", "filter") > 90_000]).toEqual([true, ["filter"], true]);
      });
    },
    ["--loadmodule", modulePath],
  );
} else {
  test.skip("RedisBloom transfers with the module (set REDISBLOOM_MODULE to its path)");
}
