import { spawn } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { describeLive, redisCli, startRedis } from "@pds/testing/redis";
import { scratchFiles } from "@pds/testing/scratch";
import { expect, onTestFinished, test, vi } from "vitest";
import { COMMAND, lines, pds, refused } from "./pds";

const file = scratchFiles();
const ROWS = lines("time", "2015-05-17", "2015-05-17");
const TOTAL = "?data=total&counter=views";

async function serving(url, PDS_PASSWORD = "") {
  await pds(["import", "--store", url, "--count", "views"], ROWS);
  const server = spawn(process.execPath, [COMMAND, "serve", "--store", url, "--port", "0"], {
    env: { ...process.env, PDS_PASSWORD },
  });
  onTestFinished(() => server.kill("SIGKILL"));
  const address = `${await once(server.stdout, "data")}`.trim();
  // Unlike fetch, this lets a caller choose the Host.
  const status = async (headers = {}) =>
    (await once(get(address + TOTAL, { headers }), "response"))[0].resume().statusCode;
  return { server, address, status };
}

test("serve prints its address, answers only to loopback's names, tells of a busy port, and ends on a signal", async () => {
  const url = `sqlite:${file()}`;
  const { server, address, status } = await serving(url);
  expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  expect((await (await fetch(address + TOTAL)).json()).total).toEqual({ sum: 2 });
  const hosts = ["localhost:9", "[::1]", "shop.example", "localhost.example", "127.0.0.1.example"];
  expect(await Promise.all(hosts.map((host) => status({ host })))).toEqual([200, 200, 403, 403, 403]);
  expect(await pds(["serve", "--store", url, "--port", new URL(address).port])).toEqual(refused(1, /port is in use/));
  server.kill("SIGTERM");
  expect(await once(server, "exit")).toEqual([0, null]);
});

test("a password is asked for if there is one, and must be there for any address but loopback", async () => {
  const { status } = await serving(`sqlite:${file()}`, "sé:same");
  const as = (credentials) => status({ authorization: `Basic ${Buffer.from(credentials).toString("base64")}` });
  expect(await Promise.all([status(), as("ann:same"), as("ann:sé:same")])).toEqual([401, 401, 200]);
  vi.stubEnv("PDS_PASSWORD", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  // The store is missing, so nothing could listen even if the check let this through.
  expect(await pds(["serve", "--store", `sqlite:${file()}`, "--host", "0.0.0.0"])).toEqual(refused(2, /PDS_PASSWORD/));
});

describeLive("serve on Redis", () => {
  test("it connects again after it has been cut off", async () => {
    const redis = await startRedis();
    onTestFinished(() => redis.stop());
    const { status } = await serving(`redis://${redis.host}:${redis.port}`);
    expect(await status()).toBe(200);
    redisCli(redis, "CLIENT", "KILL", "TYPE", "normal");
    await expect.poll(status, { timeout: 60_000 }).toBe(200);
  });
});
