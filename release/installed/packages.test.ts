import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startRedis } from "../../testing/redis";
import { scratchFiles } from "../../testing/scratch";
import { codeBlocks, LIBRARIES, ROOT, read, statedOutput } from "../repository";
import { asCommonJs, installProject, run, tool, typeCheck } from "./project";

const scratch = scratchFiles();
const folderOf = (name) => (name === "cli" ? "apps/cli" : `packages/${name}`);
const tarballs = {};

/** Everything that installing each package brings. */
const INSTALLS = {
  hash: ["hash"],
  storage: ["storage"],
  hyperloglog: ["hash", "hyperloglog", "storage"],
  bloom: ["bloom", "hash", "storage"],
  "redis-compat-encoding": ["hash", "redis-compat-encoding"],
  redis: [...LIBRARIES].sort(),
};

beforeAll(() => {
  const folder = scratch();
  mkdirSync(folder);
  for (const name of [...LIBRARIES, "cli"]) {
    const file = run("npm", ["pack", "--silent", "--pack-destination", folder], join(ROOT, folderOf(name))).trim();
    tarballs[`@pds/${name}`] = `file:${join(folder, file)}`;
  }
});

/** The overrides stand in for a registry: they say where a package is, and install none that is not asked for. */
function install(name, others = {}) {
  return installProject(scratch(), {
    dependencies: { [`@pds/${name}`]: tarballs[`@pds/${name}`], ...others },
    overrides: tarballs,
  });
}

describe.each(LIBRARIES)("@pds/%s", (name) => {
  test("passes publint and are-the-types-wrong", () => {
    const tarball = tarballs[`@pds/${name}`].slice("file:".length);
    expect(run(tool("publint"), ["--strict", tarball], ROOT)).toContain("All good");
    expect(run(tool("attw"), ["--no-definitely-typed", tarball], ROOT)).toContain("No problems found");
  });

  test("installs alone, has types, and runs its README's example by import and by require", async () => {
    const [example] = codeBlocks(`packages/${name}/README.md`, "js");
    const client = name === "redis" ? { ioredis: JSON.parse(read("package.json")).devDependencies.ioredis } : {};
    const folder = install(name, client);
    expect(readdirSync(join(folder, "node_modules/@pds")).sort()).toEqual(INSTALLS[name]);
    if (name !== "redis")
      expect(
        readdirSync(join(folder, "node_modules")).filter((entry) => !/^(\.|@pds$|xxhash-wasm$)/.test(entry)),
      ).toEqual([]);
    typeCheck(folder, [`@pds/${name}`]);
    for (const [file, code] of [
      ["example.mjs", example],
      ["example.cjs", asCommonJs(example)],
    ]) {
      const server = name === "redis" ? await startRedis() : undefined;
      if (server) onTestFinished(server.stop);
      writeFileSync(join(folder, file), code);
      const env = server && { REDIS_URL: `redis://${server.host}:${server.port}` };
      expect(run(process.execPath, [file], folder, { env })).toBe(statedOutput(example));
    }
  });
});

test("saved data, hashers and stores pass between the ESM and CommonJS builds", () => {
  const folder = install("redis");
  const program = `import { createRequire } from "node:module";
    const names = ["hash", "hyperloglog", "bloom", "storage"].map((name) => "@pds/" + name);
    const builds = [await Promise.all(names.map((name) => import(name))), names.map((name) => createRequire(import.meta.url)(name))];
    const [esm, cjs] = builds.map((modules) => Object.assign({}, ...modules));
    for (const [a, b] of [[esm, cjs], [cjs, esm]]) {
      const hasher = await a.xxhash64(3n);
      const sketch = new b.HyperLogLog({ hasher });
      sketch.addAll(["x", "y"]);
      const filter = b.BloomFilter.from(["x"], { hasher: a.murmur64a() });
      const visitors = new a.UniqueCounter({ store: b.memoryStore(), hasher: await b.xxhash64(3n), now: () => 0 });
      visitors.merge("/", sketch);
      await visitors.close();
      console.log(a.HyperLogLog !== b.HyperLogLog, a.HyperLogLog.fromBytes(sketch.toBytes(), { hasher }).equals(sketch),
        a.BloomFilter.fromJSON(filter.toJSON()).merge(filter).has("x"), await visitors.count("/"));
    }`;
  writeFileSync(join(folder, "both.mjs"), program);
  expect(run(process.execPath, ["both.mjs"], folder)).toBe("true true true 2\n".repeat(2));
});

test("@pds/cli passes publint and installs a working command", () => {
  expect(run(tool("publint"), ["--strict", tarballs["@pds/cli"].slice("file:".length)], ROOT)).toContain("All good");
  const folder = install("cli");
  expect(
    run(join(folder, "node_modules/.bin/pds"), ["count", "--column", "id"], folder, { input: "id,n\na,1\nb,2\na,3\n" }),
  ).toBe("2\n");
});
