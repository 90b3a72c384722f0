import { spawn } from "node:child_process";
import { once } from "node:events";
import { UniqueCounter } from "@pds/hyperloglog";
import { sqliteStore } from "@pds/storage";
import { scratchFiles } from "@pds/testing/scratch";
import Database from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { pathOf, run } from "./run";

const file = scratchFiles();

/** Starts page-views, visits /news as each user, and returns the page at `path`. */
async function visitThenGet(database, users, path) {
  const server = spawn(process.execPath, [pathOf("page-views"), "0", database]);
  onTestFinished(() => server.kill("SIGKILL"));
  const address = `${await once(server.stdout, "data")}`.trim();
  for (const user of users) await (await fetch(`${address}/news`, { headers: { "x-user-id": user } })).text();
  const page = await (await fetch(address + path)).text();
  server.kill("SIGTERM");
  expect(await once(server, "exit")).toEqual([0, null]);
  return page;
}

test("page-views counts visitors, and keeps them across a restart", async () => {
  const database = file();
  const stats = async (users) => JSON.parse(await visitThenGet(database, users, "/stats?page=/news"));
  expect((await stats(["a", "b", "a"])).week).toBe(2);
  const { week, days } = await stats(["b", "c"]);
  expect([week, days.length]).toEqual([3, 7]);
});

test("page-views has a dashboard, on which a page's name stays text", async () => {
  const database = file();
  const earlier = new UniqueCounter({ store: sqliteStore(new Database(database)) });
  earlier.add("<script>alert(1)</script>", "x");
  await earlier.close();
  const html = await visitThenGet(database, ["a", "b", "a"], "/dashboard");
  expect(html).toMatch(
    /<b>2<\/b> in the last 15 minutes.*monthly <b>2<\/b>.*<td>\/news<td>2<tr><td>&#60;script&#62;alert/s,
  );
  expect(html.match(/points="[^"]*"/g).map((points) => points.split(" ").length)).toEqual([90, 90, 90]);
  expect(html).not.toMatch(/<script|NaN|undefined/);
});

test("two-data-centres counts as one would", () => {
  expect(run("two-data-centres")).toMatch(/ 99725 visitors/);
});
