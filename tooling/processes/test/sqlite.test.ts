import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { seeded } from "@pds/testing/random";
import { scratchFiles } from "@pds/testing/scratch";
import Database from "libsql";
import { describe, expect, test } from "vitest";
import { feedsOpening } from "../src/feeds";
import {
  expectClaimsKept,
  expectCountedOnce,
  expectLoadedOnce,
  expectVisitsKept,
  workersOpening,
} from "../src/workers";
import { openStore } from "./open-sqlite.mjs";

const file = scratchFiles();
const { runWorkers, startWorker } = await workersOpening(new URL("open-sqlite.mjs", import.meta.url));
const feeds = await feedsOpening(new URL("open-sqlite.mjs", import.meta.url));

test("processes that race copies of the same stories into a SQLite file split none and join no two", () => {
  const path = file();
  new Database(path).exec("PRAGMA journal_mode = wal");
  return feeds.expectStoriesAgreed(path);
});

describe.each(["delete", "wal"])("processes sharing a SQLite file in journal mode %s", (mode) => {
  function newDatabase() {
    const path = file();
    new Database(path).exec(`PRAGMA journal_mode = ${mode}`);
    return path;
  }

  test("never hand out an article twice, and count exactly as one process does", async () => {
    const target = newDatabase();
    const steps = await runWorkers(4, { job: "both", target, steps: 50 });
    await expectClaimsKept(openStore(target), steps);
    await expectVisitsKept(openStore(target), steps);
  });

  test("lose nothing that was acknowledged to kill -9", async () => {
    const [target, random, steps] = [newDatabase(), seeded(mode), []];
    for (let round = 0; round < 3; round++) {
      const killed = [0, 1, 2].map(async (worker) => {
        const { child, ended } = startWorker({ job: "both", target, worker, first: 1000 * round, steps: 1e6 });
        await once(child.stdout, "data");
        await setTimeout(random.below(120));
        child.kill("SIGKILL");
        return (await ended).steps;
      });
      steps.push(...(await Promise.all(killed)).flat());
    }
    await expectClaimsKept(openStore(target), steps);
    await expectVisitsKept(openStore(target), steps, false);
    expect(new Database(target).prepare("PRAGMA integrity_check").get().integrity_check).toBe("ok");
  });
});

describe("processes that add up in a SQLite file", () => {
  test("end with exact totals, though it is locked for longer than they wait", async () => {
    const path = file();
    const database = new Database(path);
    database.exec("PRAGMA journal_mode = wal; PRAGMA busy_timeout = 60000");
    await expectCountedOnce(
      { startWorker, target: { path, timeout: 300 }, store: openStore(path) },
      async (progress) => {
        for (let round = 0; round < 2; round++) {
          database.exec("BEGIN EXCLUSIVE");
          await progress();
          await progress();
          database.exec("COMMIT");
          await progress();
        }
      },
    );
  });

  test("a load that is raced, killed and run again is exact", async () => {
    const target = file();
    await expectLoadedOnce({ startWorker, target, store: openStore(target) });
  });
});
