import { spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  chownSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { scratchFiles } from "@pds/testing/scratch";
import { numbered } from "@pds/testing/vectors";
import { expect, test } from "vitest";
import { COMMAND, printed, spawnPds, startPds } from "./pds";

const file = scratchFiles();

test.each([[[]], [["--capacity", "2M"]]])("prints first occurrences in order with %j", (args) => {
  const lines = Array.from({ length: 600_000 }, (_, i) => `line${(i * i) % 500_009}\n`);
  expect(
    spawnPds(["dedup", ...args, "--error-rate", "1e-9"], lines.join("")).stdout === [...new Set(lines)].join(""),
  ).toBe(true);
});

test("lines pass through as they came", () => {
  expect(spawnPds(["dedup"], Buffer.from("\xd5\xc5\r\n\n\xcd\xf5\n\xd5\xc5\n a", "latin1"), "latin1")).toEqual(
    printed("\xd5\xc5\r\n\xcd\xf5\n a\n"),
  );
});

test("a table keeps one header and its rows as they came", () => {
  const files = ['Report\n\nid;note\r\n1; "a\nb" \r\n1;c\r\n2;\xd5\xc5\r\n', "id;note\n2;d\n3;e"].map((text) =>
    file(Buffer.from(text, "latin1")),
  );
  expect(spawnPds(["dedup", ...files, "--column", "ID"], "", "latin1")).toEqual(
    printed('id;note\r\n1; "a\nb" \r\n2;\xd5\xc5\r\n3;e\n'),
  );
});

test("going past the capacity is warned of", () => {
  expect(spawnPds(["dedup", "--capacity", "10"], numbered("", 100).join("\n")).stderr).toMatch(
    /^pds: warning: .*capacity of 10,[^\n]*\n$/,
  );
});

function stateOf(lines, ...args) {
  const state = file();
  spawnPds(["dedup", "--state", state, ...args], lines);
  return state;
}

test("a state carries over, and keeps its own options", () => {
  const state = stateOf("a\nb\n", "--capacity", "1k");
  expect(spawnPds(["dedup", "--state", state], "b\nc\n")).toEqual(printed("c\n"));
  expect(spawnPds(["dedup", "--state", state, "--capacity", "2k"], "d\n")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--capacity 1000"),
  });
  expect(existsSync(`${state}.lock`)).toBe(false);
});

test.each([(bytes) => bytes.subarray(0, -1), (bytes) => bytes.fill(1, 100, 101), () => Buffer.alloc(0)])(
  "damaged state %# is refused and left alone",
  (damage) => {
    const state = stateOf("a\n");
    const damaged = damage(readFileSync(state));
    writeFileSync(state, damaged);
    expect(spawnPds(["dedup", "--state", state], "b\n")).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringMatching(/damaged|empty/),
    });
    expect(readFileSync(state).equals(damaged)).toBe(true);
  },
);

test("a state in use is refused, and a killed run leaves it whole and free", async () => {
  const state = stateOf("a\n");
  const first = startPds(["dedup", "--state", state]);
  first.stdin.write("b\n");
  await once(first.stdout, "data");
  const second = spawnPds(["dedup", "--state", state], "c\n");
  first.kill("SIGKILL");
  await once(first, "exit");
  expect(second).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("in use") });
  expect(spawnPds(["dedup", "--state", state], "a\nb\nc\n")).toEqual(printed("b\nc\n"));
});

/** Leaves the name of a run in another container, which has this one's process id. */
function lockedElsewhere(state) {
  const name = join(`${state}.lock`, `${process.pid}@elsewhere@1`);
  mkdirSync(dirname(name));
  writeFileSync(name, "");
  return name;
}

test("a lock from another container holds while it is touched, and is taken once it is not", async () => {
  const state = stateOf("a\n");
  const name = lockedElsewhere(state);
  const touching = setInterval(() => writeFileSync(name, "."), 100);
  const second = startPds(["dedup", "--state", state]);
  const message = Buffer.concat(await second.stderr.toArray());
  clearInterval(touching);
  expect(`${message}`).toMatch(/in use/);
  const aWhileAgo = new Date(Date.now() - 9000);
  utimesSync(name, aWhileAgo, aWhileAgo);
  expect(spawnPds(["dedup", "--state", state], "a\nb\n")).toEqual(printed("b\n"));
  expect(existsSync(`${state}.lock`)).toBe(false);
});

test("a run that is blocked on its output keeps the lock", async () => {
  const state = file();
  const first = startPds(["dedup", "--state", state, file(numbered("line", 200_000).join("\n"))]);
  await once(first.stdout, "readable");
  expect(spawnPds(["dedup", "--state", state], "c\n").stderr).toMatch(/in use/);
  first.stdout.resume();
  expect(await once(first, "exit")).toEqual([0, null]);
});

test("a run that has lost the lock does not write the state", async () => {
  const state = stateOf("a\n");
  const before = readFileSync(state);
  const child = startPds(["dedup", "--state", state]);
  child.stdin.write("b\n");
  await once(child.stdout, "data");
  rmSync(`${state}.lock`, { recursive: true });
  child.stdin.end();
  expect(`${await child.stderr.toArray()}`).toMatch(/another run took it over/);
  expect(readFileSync(state).equals(before)).toBe(true);
});

test("a state keeps its owner, and a link to one that is not made yet stays a link", () => {
  const [state, link] = [file(), file()];
  symlinkSync(basename(state), link);
  spawnPds(["dedup", "--state", link], "a\n");
  // Only root may give a file away.
  if (process.getuid?.() === 0) chownSync(state, 1234, 5678);
  const { uid, gid } = statSync(state);
  expect(spawnPds(["dedup", "--state", link], "a\nb\n")).toEqual(printed("b\n"));
  expect([readlinkSync(link), statSync(state)]).toMatchObject([basename(state), { uid, gid }]);
});

test("a closed pipe ends quietly, and records nothing", async () => {
  const state = stateOf("a\n");
  const before = readFileSync(state);
  const child = startPds(["dedup", "--state", state, file(numbered("line", 200_000).join("\n"))]);
  await once(child.stdout, "data");
  child.stdout.destroy();
  expect([await child.stderr.toArray(), child.exitCode ?? (await once(child, "exit"))[0]]).toEqual([[], 0]);
  expect(readFileSync(state).equals(before)).toBe(true);
});

test.each([
  ["the state", "a\nb\n"],
  ["the output", numbered("line", 5000).join("\n")],
])("no room for %s leaves the old state whole", (_, input) => {
  const state = stateOf("a\n");
  const before = readFileSync(state);
  const script = 'trap "" XFSZ; ulimit -f 8; exec "$0" "$1" dedup --state "$2" > "$3"';
  const { status, stderr } = spawnSync("sh", ["-c", script, process.execPath, COMMAND, state, file()], {
    input,
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^pds: .*file too large\n$/)]);
  expect([
    readFileSync(state).equals(before),
    readdirSync(dirname(state)).filter((name) => name.includes(".tmp")),
  ]).toEqual([true, []]);
});

test.each([
  [["--column", "id"], "id,n\n1,a\n"],
  [["--column", "2"], "7,a\n"],
  [["--column", "id"], '{"id":1}\n'],
  [["--ignore-case"], "A\n"],
])("with %j, a live pipe's first row comes out before the next goes in", async (args, text) => {
  const child = startPds(["dedup", ...args]);
  child.stdin.write(text);
  const [output] = await once(child.stdout, "data");
  child.stdin.end();
  expect(`${output}`).toBe(text);
});

test("a table is read the same without WebAssembly", () => {
  const args = ["--jitless", COMMAND, "dedup", "--column", "id"];
  const { stdout } = spawnSync(process.execPath, args, { input: "id,n\n1,a\n1,b\n2,c\n2,d\n" });
  expect(`${stdout}`).toBe("id,n\n1,a\n2,c\n");
});
