import { spawn } from "node:child_process";
import { once } from "node:events";
import { describeLive, redisCli, startRedis } from "@pds/testing/redis";
import { expect, onTestFinished, test } from "vitest";
import { pathOf } from "./run";

describeLive("database-guard", () => {
  test("gives no wrong answer through a rebuild, a slow Redis and a lost shard, and stops most misses", async () => {
    const server = await startRedis();
    onTestFinished(server.stop);
    const env = { ...process.env, REDIS_URL: `redis://${server.host}:${server.port}` };
    const guard = spawn(process.execPath, [pathOf("database-guard")], { env, stdio: ["ignore", "pipe", "inherit"] });
    let output = "";
    guard.stdout.on("data", (text) => {
      output += text;
    });
    const closed = once(guard, "close");
    await once(guard.stdout, "data");
    const [shard] = redisCli(server, "KEYS", "*:shard:*:0").split("\n");
    redisCli(server, "DEL", shard);
    // A pause may find both workers in an insert, which waits it out.
    for (let pause = 0; pause < 6; pause++) redisCli(server, "CLIENT", "PAUSE", 250) && redisCli(server, "PING");
    expect(await closed).toEqual([0, null]);

    expect(output).toMatch(
      /^Rebuilt the filter for 5000 products\nRebuilt the lost filter for 5000 products\n(Worker .: 5000 lookups, 0 wrong.*\n){2}$/,
    );
    const counts = [...output.matchAll(/(\d+) queries, (\d+) without/g)];
    expect(Math.max(...counts.map(([, queries]) => queries))).toBeLessThan(2500);
    expect(Math.max(...counts.map(([, , unguarded]) => unguarded))).toBeGreaterThan(0);
    expect(redisCli(server, "DBSIZE")).toBe("0");
  });
});
