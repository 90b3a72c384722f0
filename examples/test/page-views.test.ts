import { spawn } from "node:child_process";
import { once } from "node:events";
import { scratchFiles } from "@pds/testing/scratch";
import { expect, onTestFinished, test } from "vitest";
import { pathOf } from "./run";

const file = scratchFiles();

async function start(database) {
  const server = spawn(process.execPath, [pathOf("page-views"), "0", database]);
  onTestFinished(() => server.kill("SIGKILL"));
  return { server, address: `${await once(server.stdout, "data")}`.trim() };
}

test("page-views counts pages and not assets, loses nothing on SIGHUP, and has its dashboard under a path", async () => {
  const database = file();
  const first = await start(database);
  const visits = [
    ["ann", "/%e6%96%b0%e9%97%bb"],
    ["bob", "/%E6%96%B0%E9%97%BB?from=feed"],
    ["ann", "/新闻"],
    ["ann", "/100%"],
    ["ann", "/favicon.ico"],
    ["ann", "/dashboard"],
  ];
  for (const [user, path] of visits)
    await (await fetch(first.address + path, { headers: { "x-user-id": user } })).text();
  first.server.kill("SIGHUP");
  first.server.kill("SIGHUP");
  expect(await once(first.server, "exit")).toEqual([0, null]);

  const { address } = await start(database);
  const top = async (counter) => (await (await fetch(`${address}/dashboard?data=keys&counter=${counter}`)).json()).rows;
  expect(await top("views")).toEqual([
    { key: "/%E6%96%B0%E9%97%BB", name: "/新闻", sum: 3 },
    { key: "/100%", name: "/100%", sum: 1 },
  ]);
  expect((await top("uv")).map(({ count }) => count)).toEqual([2, 1]);
  expect(await top("milliseconds")).toHaveLength(2);
});
