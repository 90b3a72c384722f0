import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { RACERS } from "@pds/processes";
import { SharedScalableBloomFilter } from "@pds/redis";
import { bundler } from "@pds/testing/bundle";
import { describeLive, redisCli, startCluster } from "@pds/testing/redis";
import { numbered } from "@pds/testing/vectors";
import { expect, onTestFinished, test } from "vitest";
import { migrateSlotOf } from "./migration";
import { clientFor } from "./setups";

/** CRAWL_URLS=1000000 is the long run. */
const urls = Number(process.env.CRAWL_URLS ?? 20_000);
const [workers, batch] = [RACERS, Math.min(500, urls / 500)];
const options = { errorRate: 0.01, initialCapacity: 1000 };
const program = join(await bundler().entries("packages/redis/test/crawler.mjs"), "crawler.js");

/** Starts the workers, half with each client. Gives the numbers of the URLs that they heard were new. */
async function crawl(nodes) {
  const outputs = Array.from({ length: workers }, (_, worker) => {
    const settings = { nodes, options, worker, workers, urls, batch };
    return promisify(execFile)(process.execPath, [program, JSON.stringify(settings)], { maxBuffer: Infinity });
  });
  return (await Promise.all(outputs)).flatMap(({ stdout }) =>
    stdout
      .trim()
      .split("\n")
      .flatMap((line) => JSON.parse(line)),
  );
}

describeLive("processes that share a growing filter", () => {
  test("on a cluster hear of no URL twice and drop few, despite cut connections, SCRIPT FLUSH and migrating slots", {
    timeout: Math.max(180_000, urls),
  }, async () => {
    const nodes = await startCluster();
    onTestFinished(() => Promise.all(nodes.map((node) => node.stop())));
    let isRunning = true;
    const running = crawl(nodes).finally(() => {
      isRunning = false;
    });

    /** A client whose last command was a script is a worker past connecting. */
    const busyWorkers = (node) => [...redisCli(node, "CLIENT", "LIST").matchAll(/^id=(\d+) .* cmd=eval/gm)];
    const faults = { cuts: 0, flushes: 0, moves: 0 };
    async function disturb() {
      for (; isRunning; await setTimeout(50)) {
        const node = nodes[faults.flushes % nodes.length];
        const [[, id] = []] = busyWorkers(node);
        if (!id) continue;
        if (faults.cuts < 2) faults.cuts += Number(redisCli(node, "CLIENT", "KILL", "ID", id));
        redisCli(node, "SCRIPT", "FLUSH");
        faults.flushes++;
        faults.moves += await migrateSlotOf(nodes, `urls:shard:${faults.moves % 16}`);
      }
    }
    const [heard] = await Promise.all([running, disturb()]);

    expect([faults.cuts > 0, faults.moves > 0]).toEqual([true, true]);
    expect(new Set(heard).size).toBe(heard.length);
    // Each cut can take a batch with it, which is at most 0.2%.
    expect(1 - heard.length / urls).toBeLessThan(options.errorRate);
    const filter = await SharedScalableBloomFilter.open(
      await clientFor({ library: "ioredis", nodes }),
      "urls",
      options,
    );
    expect(await filter.hasEach(numbered("https://example.com/", urls))).not.toContain(false);
    expect((await filter.stats()).layers).toBeGreaterThan(2);
    if (process.env.CRAWL_URLS) console.log({ urls, heard: heard.length, ...faults });
  });
});
