import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe } from "vitest";

const program = process.env.REDIS_SERVER || "redis-server";
export const hasRedis = spawnSync(program, ["--version"]).status === 0;

/** `describe`, for tests that need a server. Without one they are skipped aloud, and in CI they fail. */
export function describeLive(name, body) {
  if (hasRedis) return describe(name, body);
  const problem = `${program} was not found: put redis-server on PATH or set REDIS_SERVER`;
  if (process.env.CI === "true") throw new Error(problem);
  process.stderr.write(`Skipped the live tests "${name}". ${problem}.\n`);
  return describe.skip(name, body);
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

function launch(args) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  let log = "";
  return new Promise((resolve, reject) => {
    child.once("error", reject).once("exit", () => reject(new Error(`${program} ended:\n${log}`)));
    child.stdout.on("data", (text) => {
      log += text;
      if (/ready to accept connections/i.test(log)) resolve(child);
    });
  });
}

/** A server of the test's own, on a free loopback port. `settings` may be a function that picks further ports. */
export async function startRedis(settings = async () => [], attempts = 3) {
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), "pds-redis-"));
  const args = ["--bind", "127.0.0.1", "--port", `${port}`, "--dir", folder, "--save", "", ...(await settings())];
  let child = await launch(args).catch((error) => {
    rmSync(folder, { recursive: true, force: true });
    // Another test may take the port between choosing and binding it.
    if (attempts <= 1) throw error;
  });
  if (!child) return startRedis(settings, attempts - 1);
  const killNow = () => child.kill("SIGKILL");
  process.once("exit", killNow);
  const kill = () => (killNow() ? once(child, "exit") : undefined);
  return {
    host: "127.0.0.1",
    port,
    kill,
    async restart() {
      child = await launch(args);
    },
    async stop() {
      process.off("exit", killNow);
      await kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Runs redis-cli, the one beside the server, against a server of ours. */
export function redisCli({ port }, ...args) {
  const { stdout } = spawnSync(
    program.replace(/server$/, "cli"),
    ["-h", "127.0.0.1", "-p", `${port}`, ...args.map(String)],
    { encoding: "utf8" },
  );
  return stdout.trim();
}

/** Three primaries, each with a third of the slots. */
export async function startCluster(settings = []) {
  const nodes = [];
  for (const [first, last] of [
    [0, 5460],
    [5461, 10922],
    [10923, 16383],
  ]) {
    let busPort;
    const node = await startRedis(async () => {
      busPort = await freePort();
      return [
        "--cluster-enabled",
        "yes",
        "--cluster-port",
        `${busPort}`,
        "--cluster-announce-ip",
        "127.0.0.1",
        ...settings,
      ];
    });
    redisCli(node, "CLUSTER", "ADDSLOTSRANGE", first, last);
    for (const other of nodes) redisCli(other, "CLUSTER", "MEET", node.host, node.port, busPort);
    nodes.push(node);
  }
  while (!nodes.every((node) => redisCli(node, "CLUSTER", "INFO").includes("cluster_state:ok"))) await setTimeout(50);
  return nodes;
}
