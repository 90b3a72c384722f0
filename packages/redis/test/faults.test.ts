import { setTimeout as pause } from "node:timers/promises";
import { SeenHistory } from "@pds/bloom";
import { HyperLogLog, UniqueCounter } from "@pds/hyperloglog";
import { redisStore } from "@pds/redis";
import { manualClock } from "@pds/testing/clock";
import { coded } from "@pds/testing/errors";
import { describeLive, redisCli, startRedis } from "@pds/testing/redis";
import { numbered } from "@pds/testing/vectors";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startProxy } from "./proxy";
import { clientFor, LIBRARIES } from "./setups";

const { now } = manualClock();
const SIZES = { small: 20, large: 20_000 };
const keyOf = (page) => `uv:${page}:2026-10-08`;

function jobsOn(client, options = {}) {
  const store = redisStore(client, options);
  return {
    visitors: new UniqueCounter({ store, now, flushEvery: Infinity }),
    history: new SeenHistory({ store, now, window: "30d", errorRate: 1e-6 }),
  };
}

function visit(visitors, prefix = "user") {
  for (const [page, size] of Object.entries(SIZES)) for (const user of numbered(prefix, size)) visitors.add(page, user);
}

function expectCounted(server, prefixes = ["user"], more = []) {
  for (const [page, size] of Object.entries(SIZES)) {
    const sketch = new HyperLogLog();
    sketch.addAll([...prefixes.flatMap((prefix) => numbered(prefix, size)), ...more]);
    expect(Number(redisCli(server, "PFCOUNT", keyOf(page)))).toBe(sketch.count());
  }
}

async function loadScripts({ visitors, history }) {
  visit(visitors);
  await Promise.all([visitors.flush(), history.claim("user", ["a"])]);
}

/** After this the jobs have checked the server and have their entries, so that each command is one for their data. */
async function settleIn({ visitors, history }) {
  for (const _round of ["to enter the catalogue", "to see the other's entry"]) {
    visitors.add("/0", "user");
    await Promise.all([visitors.flush(), history.claim("other", [])]);
  }
}

/** Starts some calls, and once they are sent skips time enough for one timeout but not two. Gives their errors. */
async function afterTimeout(timeout, start, areSent) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  try {
    const outcomes = Promise.allSettled(start());
    while (!areSent()) await pause(5);
    await vi.advanceTimersByTimeAsync(1.5 * timeout);
    return (await outcomes).map(({ reason }) => reason);
  } finally {
    vi.useRealTimers();
  }
}

describeLive("faults", () => {
  describe.each(LIBRARIES)("with %s", (library) => {
    const spyOnCommands = (client) => vi.spyOn(library === "ioredis" ? client : client._self, "sendCommand");

    /** `beforeScript` runs once, as the next script that writes is about to reach the server. */
    async function setUp(settings = []) {
      const server = await startRedis(async () => settings);
      onTestFinished(server.stop);
      const hooks = [];
      // A script that only reads has just its digest, the number of keys and its key.
      const proxy = await startProxy(
        server,
        (name, args) => void (name === "EVALSHA" && args.length > 3 && hooks.shift()?.()),
      );
      const jobs = jobsOn(await clientFor({ library, nodes: [proxy] }));
      await settleIn(jobs);
      await loadScripts(jobs);
      redisCli(server, "FLUSHALL");
      proxy.commands.length = 0;
      const cutNextScript = (meanwhile = () => {}) => hooks.push(() => Object.assign(proxy, { loseReply: meanwhile }));
      return {
        server,
        proxy,
        beforeScript: (hook) => hooks.push(hook),
        cutNextScript,
        ...jobs,
      };
    }

    test("unseen takes one round trip and a claim two, with no script's text but once after SCRIPT FLUSH", async () => {
      const { server, proxy, history, visitors } = await setUp();
      async function commandsFor(prefix) {
        proxy.commands.length = 0;
        expect(await history.unseen("user", numbered(prefix, 200))).toHaveLength(200);
        expect(await history.claim("user", numbered(prefix, 200))).toHaveLength(200);
        return proxy.commands.join(" ");
      }
      expect(await commandsFor("a")).toBe("GET EVALSHA EVALSHA");
      redisCli(server, "SCRIPT", "FLUSH");
      expect(await commandsFor("b")).toBe("GET EVALSHA EVAL EVALSHA EVAL");
      expect(await commandsFor("c")).toBe("GET EVALSHA EVALSHA");
      visit(visitors);
      await visitors.flush();
      expectCounted(server);
    });

    test("a claim whose reply is lost still returns what it recorded, though others have written since", async () => {
      const { server, proxy, history, cutNextScript } = await setUp();
      const rival = jobsOn(await clientFor({ library, nodes: [server] })).history;
      const theirs = [];
      cutNextScript(async () => {
        for (let i = 0; i < 3; i++) theirs.push(...(await rival.claim("user", numbered("a", 9), { limit: 1 })));
      });
      expect(await history.claim("user", numbered("a", 9), { limit: 2 })).toEqual(["a0", "a1"]);
      expect([theirs, proxy.commands.filter((name) => name === "EVALSHA").length]).toEqual([["a2", "a3", "a4"], 3]);
    });

    const USERS = numbered("user", 20);
    const claimTogether = (history, articles, users = USERS) =>
      Promise.all(users.map((user) => history.claim(user, articles).catch(({ code, message }) => code ?? message)));

    test("claims that arrive together share two commands, and a lost reply loses none of them", async () => {
      const { proxy, history, beforeScript, cutNextScript } = await setUp();
      for (const article of ["new", "loads the scripts"]) await claimTogether(history, [article]);
      await pause(1);
      proxy.commands.length = 0;
      expect(await claimTogether(history, ["new", "a"])).toEqual(USERS.map(() => ["a"]));
      // A stall of the machine may cut a group short.
      expect(proxy.commands.length).toBeLessThan(10);
      beforeScript(() => undefined);
      cutNextScript();
      expect(await claimTogether(history, ["a", "b"])).toEqual(USERS.map(() => ["b"]));
    });

    test("in a group, a key of the wrong type or a full server fails each claim as it would alone", async () => {
      const { server, history, beforeScript } = await setUp();
      for (const article of ["new", "loads the scripts"]) await claimTogether(history, [article]);
      const makeList = (key) => [redisCli(server, "DEL", key), redisCli(server, "RPUSH", key, "kept")];
      beforeScript(() => makeList("seen:user0"));
      beforeScript(() => makeList("seen:user1"));
      expect(await claimTogether(history, ["a"])).toEqual(USERS.map((_, i) => (i < 2 ? "PDS_CORRUPT" : ["a"])));
      redisCli(server, "CONFIG", "SET", "maxmemory", 1);
      const others = USERS.slice(2);
      expect(await claimTogether(history, ["b"], others)).toEqual(others.map(() => expect.stringMatching(/OOM/)));
    });

    test("a group's write whose expiry is refused is no success", async () => {
      const { server, history } = await setUp();
      for (const article of ["new", "loads the scripts"]) await claimTogether(history, [article]);
      await pause(5);
      redisCli(server, "ACL", "SETUSER", "default", "-pexpire");
      expect(await claimTogether(history, ["a"])).toEqual(
        USERS.map(() => expect.stringMatching(/can't run|NOPERM|no permissions/)),
      );
    });

    test.runIf(library === "ioredis")("a client that reconnects on READONLY hears it from a group too", async () => {
      const { server } = await setUp();
      const client = await clientFor({ library, nodes: [server] });
      const { history } = jobsOn(client);
      for (const article of ["new", "loads the scripts"]) await claimTogether(history, [article]);
      const RECONNECT_AND_RESEND = 2;
      client.options.reconnectOnError = ({ message }) => {
        if (!message.includes("READONLY")) return false;
        redisCli(server, "REPLICAOF", "NO", "ONE");
        return RECONNECT_AND_RESEND;
      };
      redisCli(server, "REPLICAOF", server.host, server.port);
      expect(await claimTogether(history, ["a"])).toEqual(USERS.map(() => ["a"]));
    });

    test.each([
      [
        "sends a script to the server of its first key",
        (digest, keys, rest) => [
          "EVALSHA",
          digest,
          `${keys.length}`,
          ...keys.map((key, i) => (i ? `elsewhere:${key}` : key)),
          ...rest,
        ],
      ],
      ["refuses keys of several slots", () => ["EVAL", "return {err = 'CROSSSLOT Keys do not hash to one slot'}", "0"]],
    ])("claims are right behind a proxy that %s", async (_, misroute) => {
      const { server, history: direct } = await setUp();
      for (const article of ["new", "loads the scripts"]) await claimTogether(direct, [article]);
      const proxy = await startProxy(server, (name, [digest, count, ...rest]) =>
        name === "EVALSHA" && count > 1 ? misroute(digest, rest.splice(0, Number(count)), rest) : undefined,
      );
      const { history } = jobsOn(await clientFor({ library, nodes: [proxy] }));
      expect(await claimTogether(history, ["new", "a"])).toEqual(USERS.map(() => ["a"]));
      expect([await claimTogether(direct, ["a"]), redisCli(server, "KEYS", "else*")]).toEqual([
        USERS.map(() => []),
        "",
      ]);
    });

    test("a flush survives a cut connection", async () => {
      const { server, visitors, cutNextScript } = await setUp();
      visit(visitors);
      cutNextScript();
      cutNextScript();
      await visitors.flush();
      expectCounted(server);
    });

    test("a PFADD between the read and the write of a large merge is kept", async () => {
      const { server, visitors, beforeScript } = await setUp();
      visit(visitors);
      beforeScript(() =>
        Object.keys(SIZES).map((page) => redisCli(server, "PFADD", keyOf(page), ...numbered("foreign", 500))),
      );
      await visitors.flush();
      expectCounted(server, ["user"], numbered("foreign", 500));
    });

    test("a server killed and restarted with appendfsync always has all that was acknowledged", async () => {
      const { server, visitors, history } = await setUp(["--appendonly", "yes", "--appendfsync", "always"]);
      visit(visitors);
      await Promise.all([visitors.flush(), history.claim("user", ["a"])]);
      visit(visitors, "later");
      const interrupted = visitors.flush().catch(() => {});
      await server.kill();
      await server.restart();
      await interrupted;
      await expect.poll(() => visitors.flush().then(() => true), { timeout: 60_000 }).toBe(true);
      expectCounted(server, ["user", "later"]);
      expect(await history.claim("user", ["a", "b"])).toEqual(["b"]);
    });

    test("a stopped server is PDS_UNAVAILABLE after one wait, and nothing is lost", async () => {
      const { server, visitors: patient } = await setUp();
      const client = await clientFor({ library, nodes: [server] });
      const { visitors, history } = jobsOn(client);
      await settleIn({ visitors, history });
      const send = spyOnCommands(client);
      const pages = numbered("/", 10_000);
      for (const page of pages) visitors.add(page, "user");
      server.freeze();
      const start = () => [
        ...numbered("a", 50).map((article) => history.claim("user", [article])),
        visitors.flush(),
        visitors.close(),
        visitors.count("/"),
        visitors.keys(),
        history.forget("other"),
      ];
      // One batch of the flush, one claim, and the three other calls.
      const commands = 256 + 1 + 3;
      expect(await afterTimeout(60_000, start, () => send.mock.calls.length >= commands)).toEqual(
        Array(55).fill(coded("PDS_UNAVAILABLE", /60000 ms/)),
      );
      expect(send).toHaveBeenCalledTimes(commands);
      server.resume();
      await visitors.close();
      expect([(await patient.keys()).length, await history.claim("user", ["a0"])]).toEqual([10_000, ["a0"]]);
    });

    test("a write that timed out is not sent again, behind a deletion", async () => {
      const { server } = await setUp();
      const client = await clientFor({ library, nodes: [server] });
      const { visitors, history } = jobsOn(client, { timeout: "30s" });
      await settleIn({ visitors, history });
      const send = spyOnCommands(client);
      redisCli(server, "SCRIPT", "FLUSH");
      visitors.add("/", "user");
      server.freeze();
      const reasons = await afterTimeout(
        30_000,
        () => [visitors.flush()],
        () => send.mock.calls.length > 0,
      );
      expect(reasons).toEqual([coded("PDS_UNAVAILABLE", /30000 ms/)]);
      const deleting = visitors.delete("/", {});
      await pause(20);
      server.resume();
      await deleting;
      expect(await visitors.count("/")).toBe(0);
    });

    test("an out-of-memory refusal loses nothing", async () => {
      const { server, visitors, history } = await setUp();
      visit(visitors);
      redisCli(server, "CONFIG", "SET", "maxmemory", 1);
      await expect(visitors.flush()).rejects.toThrow(/OOM/);
      await expect(history.claim("user", ["a"])).rejects.toThrow(/OOM/);
      redisCli(server, "CONFIG", "SET", "maxmemory", 0);
      await visitors.flush();
      expectCounted(server);
      expect(await history.claim("user", ["a"])).toEqual(["a"]);
    });

    test("a key of the wrong type is named and left alone, and other pages flush", async () => {
      const { server, visitors, history } = await setUp();
      for (const key of [keyOf("list"), "seen:list"]) redisCli(server, "RPUSH", key, "kept");
      for (const key of [keyOf("text"), "seen:text"]) redisCli(server, "SET", key, "kept");
      for (const name of ["list", "text"]) visitors.add(name, "user");
      visit(visitors);
      await expect(visitors.flush()).rejects.toThrow(coded("PDS_CORRUPT", /uv:list/));
      expectCounted(server);
      for (const name of ["list", "text"]) {
        await expect(visitors.count(name)).rejects.toThrow(coded("PDS_CORRUPT", new RegExp(`uv:${name}`)));
        await expect(history.claim(name, ["a"])).rejects.toThrow(coded("PDS_CORRUPT", new RegExp(`seen:${name}`)));
      }
      expect([redisCli(server, "LPOP", keyOf("list")), redisCli(server, "GETDEL", keyOf("text"))]).toEqual([
        "kept",
        "kept",
      ]);
      await visitors.flush();
      expect(redisCli(server, "PFCOUNT", keyOf("list"))).toBe("1");
    });
  });
});
