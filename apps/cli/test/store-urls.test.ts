import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { describePostgres } from "@pds/testing/postgres";
import { describeLive, redisCli, startRedis } from "@pds/testing/redis";
import { scratchFiles } from "@pds/testing/scratch";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { COMMAND, pds, refused } from "./pds";

const file = scratchFiles();
const visits = file("user,time\nann,2026-10-08\nbob,2026-10-08\n");
const folderOf = (name) =>
  createRequire(import.meta.url)
    .resolve.paths(name)
    .map((path) => join(path, name))
    .find(existsSync);

async function load(url, command = COMMAND) {
  const args = [command, "import", visits, "--column", "user", "--store", url];
  return (await promisify(execFile)(process.execPath, args)).stdout;
}

/** The command, with nothing beside it but what every run needs. Returns it, and the folder for a driver. */
function installedAlone() {
  const modules = join(file(), "node_modules");
  cpSync(dirname(COMMAND), dirname(modules), { recursive: true });
  mkdirSync(modules);
  for (const name of ["commander", "xxhash-wasm"]) symlinkSync(folderOf(name), join(modules, name));
  return [join(dirname(modules), "main.js"), modules];
}

describeLive("a Redis URL", () => {
  let server;
  beforeAll(async () => {
    server = await startRedis();
    redisCli(server, "ACL", "SETUSER", "loader", "on", ">a&b;c/d", "~*", "+@all");
  });
  afterAll(() => server.stop());

  test.each(["ioredis", "redis"])("names its database and user in either way, under %s", async (driver) => {
    const [command, modules] = installedAlone();
    symlinkSync(folderOf(driver), join(modules, driver));
    const host = `${server.host}:${server.port}`;
    for (const url of [
      `${host}?db=2`,
      `loader:a&b;c%2Fd@${host}/2?db=2`,
      `${host}/?username=loader&password=a%26b;c/d&db=2`,
    ]) {
      redisCli(server, "FLUSHALL");
      await load(`redis://${url}`, command);
      expect([redisCli(server, "-n", 2, "PFCOUNT", "uv:all:2026-10-08"), redisCli(server, "DBSIZE")]).toEqual([
        "2",
        "0",
      ]);
    }
    await expect(load(`redis://${host}?username=loader&password=wrong`, command)).rejects.toThrow(/WRONGPASS/);
  });

  test("opens with an ioredis that has only a default export, as 5.0 is", async () => {
    const [command, modules] = installedAlone();
    mkdirSync(join(modules, "ioredis"));
    writeFileSync(
      join(modules, "ioredis/index.js"),
      `module.exports = require(${JSON.stringify(folderOf("ioredis"))}).default;`,
    );
    await load(`redis://${server.host}:${server.port}/3`, command);
    expect(redisCli(server, "-n", 3, "PFCOUNT", "uv:all:2026-10-08")).toBe("2");
  });
});

describePostgres("a PostgreSQL URL", (server) => {
  test("may name a socket", async () => {
    const { host, port, user, database } = server.address;
    const folder = file();
    mkdirSync(folder);
    const relay = createServer((socket) =>
      socket.pipe(connect(port, host).on("error", () => {})).pipe(socket.on("error", () => {})),
    );
    await once(relay.listen(join(folder, ".s.PGSQL.6543")), "listening");
    onTestFinished(() => void relay.close());
    for (const url of [
      `postgres://${user}@/${database}?host=${folder}&port=6543`,
      `postgresql://${user}:p%40ss@:6543/${database}?host=${folder}`,
      `postgres:///${database}?host=${folder}&port=6543&user=${user}&application_name=me@work`,
      `postgres://${user}@${encodeURIComponent(folder)}:6543/${database}`,
    ]) {
      expect(await load(url), url).toMatch(/^imported 2 /);
    }
  });
});

test.each([
  ["redis://127.0.0.1:1/1?db=2", /two Redis databases/],
  ["redis://127.0.0.1:1?db=x", /a number/],
  ["redis://127.0.0.1:1?database=2", /only the settings db/],
])("%s is refused", async (url, message) =>
  expect(await pds(["visitors", "--store", url])).toEqual(refused(2, message)),
);

test.each([
  "postgres://127.0.0.1:1/app&password=secret",
  "postgres://127.0.0.1:1/app;password=secret",
  "postgres://127.0.0.1;password=secret",
  "postgres://127.0.0.1:1/app?user=me;password=secret",
  "postgres://127.0.0.1:1/app?user=me?password=secret",
  "postgres://me;secret@127.0.0.1:1/app",
  "postgres://me@/app&password=secret",
  "postgres://127.0.0.1:1?a=secret@127.0.0.1/app",
  "redis://127.0.0.1&password=secret",
  "redis://127.0.0.1:1?db=1;password=secret",
])("the mistyped %s reaches no driver", async (url) => {
  const result = await pds(["visitors", "--store", url]);
  expect(result).toEqual(refused(2, /not a valid URL/));
  expect(result.stderr).not.toContain("secret");
});

test.each([
  "redis://:secret@127.0.0.1",
  "redis:/me:secret@127.0.0.1",
  "mysql://me:it's secret@127.0.0.1/app",
  "https://me:secret@127.0.0.1/a.csv",
  "postgres://127.0.0.1/app?sslmode=disable&password=a' secret",
  "host=127.0.0.1 password=secret/",
])("%s is not printed, wherever it is given", async (url) => {
  for (const args of [
    ["count", url],
    ["inspect", url],
    ["dedup", "--state", `${url}/0`],
    ["count", "--precision", url],
    ["count", `--stor=${url}`],
    ["visitors", "--store", `sqlite:${url}`],
    [url],
  ]) {
    const { status, stderr } = await pds(args);
    expect(status, `${args}`).toBeGreaterThan(0);
    expect(stderr).toMatch(/^pds: /);
    expect(stderr).not.toContain("secret");
  }
});
