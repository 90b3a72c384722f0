// Programs that end without close().
import { execFile } from "node:child_process";
import { UniqueCounter } from "@pds/hyperloglog";
import { sqliteStore } from "@pds/storage";
import { bundler } from "@pds/testing/bundle";
import { scratchFiles } from "@pds/testing/scratch";
import Database from "libsql";
import { test } from "vitest";

const bundle = bundler();
const file = scratchFiles();

/** Runs `body`, which has a `store`, and gives how it ended and what it stored. */
async function run(body) {
  const path = file();
  const program = await bundle.program(`import { UniqueCounter } from "@pds/hyperloglog";
    import { sqliteStore } from "@pds/storage";
    import Database from "libsql";
    const store = sqliteStore(new Database(${JSON.stringify(path)}));
    const visit = (options) => new UniqueCounter({ store, flushEvery: "1h", ...options }).add("/", Math.random(), 0);
    ${body}`);
  const ending = await new Promise((resolve) =>
    execFile(process.execPath, [program], { timeout: 120_000 }, (error, _, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stderr }),
    ),
  );
  const stored = await new UniqueCounter({ store: sqliteStore(new Database(path)) }).count("/", { from: 0, to: 0 });
  return { ...ending, stored };
}

test.concurrent.for([
  ["writes every counter's visits", "visit(); visit();", 0, 2, /^$/],
  ["keeps its exit code", "visit(); process.exitCode = 3;", 3, 1, /^$/],
  ["also writes those of its own last listener", "visit(); process.once('beforeExit', () => visit());", 0, 2, /^$/],
  [
    "finishes the work of its own last listener",
    "process.once('beforeExit', () => setTimeout(() => console.error('done'), 2500)); visit();",
    0,
    1,
    /^done\n$/,
  ],
  ["writes nothing if flushing is left to it", "visit({ flushEvery: Infinity });", 0, 0, /^$/],
  ["hears of what process.exit() loses", "visit(); process.exit();", 0, 0, /never written/],
  [
    "tries a failing store once",
    "visit({ store: { ...store, update: () => Promise.reject(new Error('down')) } });",
    0,
    0,
    /^.*down\n.*never written.*\n$/,
  ],
  [
    "is not held by a silent store",
    // Its timers run ten times as fast, since the wait is 15 seconds.
    `const realTimer = setTimeout;
     globalThis.setTimeout = (action, delay) => realTimer(action, delay / 10);
     visit({ store: { ...store, update: () => new Promise(() => setInterval(() => {}, 1000)) } });
     process.on("beforeExit", () => {});`,
    0,
    0,
    /never written/,
  ],
])("a program %s", async ([, body, status, stored, stderr], { expect }) => {
  expect(await run(body)).toEqual({ status, stored, stderr: expect.stringMatching(stderr) });
});
