// The packages as a registry would serve them, each depending on its siblings.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installSet, LIBRARIES, PUBLISHED, publicEntriesOf, ROOT, subpathOf } from "@pds/scripts/workspaces";
import { scratchFiles } from "@pds/testing/scratch";
import { beforeAll, describe, expect, test } from "vitest";
import { exampleOf, needsRedis } from "../repository";
import {
  expectCommandCounts,
  expectExampleRuns,
  installProject,
  REDIS_CLIENT,
  run,
  tool,
  typeCheck,
  withRedis,
} from "./project";

const scratch = scratchFiles();
const tarballs = {};

beforeAll(() => {
  const destination = scratch();
  mkdirSync(destination);
  for (const { folder, manifest } of PUBLISHED) {
    const file = run("npm", ["pack", "--silent", "--pack-destination", destination], join(ROOT, folder)).trim();
    tarballs[manifest.name] = `file:${join(destination, file)}`;
  }
});

/** The overrides stand in for a registry: they say where a package is, and install none that is not asked for. */
function install(name, others = {}) {
  return installProject(scratch(), {
    dependencies: { [`@pds/${name}`]: tarballs[`@pds/${name}`], ...others },
    overrides: tarballs,
  });
}

describe.each(LIBRARIES)("@pds/$name", (library) => {
  const { name } = library;

  test("passes publint and are-the-types-wrong", () => {
    const tarball = tarballs[`@pds/${name}`].slice("file:".length);
    expect(run(tool("publint"), ["--strict", tarball], ROOT)).toContain("All good");
    expect(run(tool("attw"), ["--no-definitely-typed", tarball], ROOT)).toContain("No problems found");
  });

  test("installs alone, has types, and runs its README's example by import and by require", async () => {
    const example = exampleOf(library);
    const folder = install(name, needsRedis(example) ? REDIS_CLIENT : {});
    expect(readdirSync(join(folder, "node_modules/@pds")).sort()).toEqual(installSet(library));
    if (!needsRedis(example)) {
      const installed = readdirSync(join(folder, "node_modules"));
      expect(installed.filter((entry) => !/^(\.|@pds$|xxhash-wasm$)/.test(entry))).toEqual([]);
    }
    const files = readdirSync(join(folder, "node_modules/@pds", name, "dist"));
    expect(files.filter((file) => /\.c?js$/.test(file) && !files.includes(`${file}.map`))).toEqual([]);
    typeCheck(
      folder,
      publicEntriesOf(library).map((entry) => `@pds/${subpathOf(library, entry)}`),
    );
    await expectExampleRuns(folder, example, needsRedis(example) ? withRedis : undefined);
  });
});

test("saved bytes go into a Response, and internal members do not compile", () => {
  const code = `import { BloomFilter } from "@pds/bloom";
    import { HyperLogLog } from "@pds/hyperloglog";
    export const response = new Response(new BloomFilter({ capacity: 1 }).toBytes());
    // @ts-expect-error
    new HyperLogLog().state;
    // @ts-expect-error
    new HyperLogLog().hasher.hashOne("a");`;
  typeCheck(install("redis"), [], { code, lib: "es2022,dom" });
});

test("CommonJS compiles one hashing kernel, however many entries use it", () => {
  const program = `let kernels = 0;
    WebAssembly.Instance = new Proxy(WebAssembly.Instance, { construct: (Instance, args) => (kernels++, new Instance(...args)) });
    const { murmur64a } = require("@pds/hash");
    const sketch = new (require("@pds/hyperloglog").HyperLogLog)();
    new (require("@pds/redis-compat-encoding").RedisBloomFilter)().add("a");
    console.log(sketch.hasher === murmur64a(), kernels);`;
  expect(run(process.execPath, ["-e", program], install("redis"))).toBe("true 1\n");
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
  expectCommandCounts(install("cli"));
});
