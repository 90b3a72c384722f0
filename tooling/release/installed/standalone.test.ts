// The tarballs of `npm run pack`, installed as a user would: with no overrides, and no @pds package on any registry.
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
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
const pack = (...names) => run(process.execPath, ["tooling/scripts/pack.mjs", ...names], ROOT);
const published = (name) => PUBLISHED.find((workspace) => workspace.name === name);
const tarballOf = (name) => join(ROOT, `packed/pds-${name}-${published(name).manifest.version}.tgz`);

function install(manager, names, others = {}) {
  const tarballs = Object.fromEntries(names.map((name) => [`@pds/${name}`, `file:${tarballOf(name)}`]));
  return installProject(scratch(), { dependencies: { ...tarballs, ...others } }, manager);
}

beforeAll(() => {
  expect(pack().trim().split("\n")).toEqual(PUBLISHED.map(({ name }) => tarballOf(name)));
});

test("a name packs that package alone, and a wrong one is told the right ones", () => {
  expect(pack("bloom")).toBe(`${tarballOf("bloom")}\n`);
  expect(() => pack("blom")).toThrow(/no package "blom".* bloom, /);
});

test.each(PUBLISHED)("@pds/$name carries the siblings that it needs, and no others", (workspace) => {
  const tarball = tarballOf(workspace.name);
  const files = run("tar", ["-tzf", basename(tarball)], join(ROOT, "packed"));
  const siblings = Array.from(files.matchAll(/\/siblings\/([^/]+)\//g), ([, name]) => name);
  expect(new Set([workspace.name, ...siblings])).toEqual(new Set(installSet(workspace)));
  expect(run(tool("publint"), ["--strict", tarball], ROOT)).toContain("All good");
});

test.each(LIBRARIES)("@pds/$name runs its README's example from the tarballs that it imports", async (library) => {
  const example = exampleOf(library);
  const imported = Array.from(example.matchAll(/from "@pds\/([a-z-]+)/g), ([, name]) => name);
  const folder = install("npm", imported, needsRedis(example) ? REDIS_CLIENT : {});
  await expectExampleRuns(folder, example, needsRedis(example) ? withRedis : undefined);
});

test("every library's tarball has types that resolve", () => {
  const names = LIBRARIES.map(({ name }) => name);
  const subpaths = LIBRARIES.flatMap((library) => publicEntriesOf(library).map((entry) => subpathOf(library, entry)));
  typeCheck(
    install("npm", names),
    subpaths.map((subpath) => `@pds/${subpath}`),
  );
});

/** Only a counter whose changes the store recognises as merges reaches PFADD. Any other value is read and rewritten. */
const ON_REDIS = `import { HyperLogLog, UniqueCounter } from "@pds/hyperloglog";
import { mergeHyperLogLog, readHyperLogLog, redisStore } from "@pds/redis";
import { Redis } from "ioredis";

const client = new Redis(process.env.REDIS_URL);
const visitors = new UniqueCounter({ store: redisStore(client) });
visitors.add("/", "ann");
await visitors.close();
console.log((await client.info("commandstats")).includes("cmdstat_pfadd")); // true
console.log(await visitors.count("/")); // 1

const sketch = new HyperLogLog();
sketch.addAll(["ann", "bob"]);
await mergeHyperLogLog(client, "both", sketch);
console.log(new HyperLogLog().merge(await readHyperLogLog(client, "both")).count()); // 2
client.disconnect();
`;

const ON_REDIS_TYPES = `import { HyperLogLog, UniqueCounter } from "@pds/hyperloglog";
  import { type RedisClient, readHyperLogLog, redisStore } from "@pds/redis";
  export async function read(client: RedisClient): Promise<HyperLogLog> {
    const sketch = await readHyperLogLog(client, "key");
    new UniqueCounter({ store: redisStore(client), hasher: sketch.hasher }).merge("/", sketch);
    return sketch.merge(new HyperLogLog());
  }`;

const WITH_FOUNDATIONS = `import { BloomFilter, SeenHistory } from "@pds/bloom";
import { murmur3, murmur64a, xxhash64 } from "@pds/hash";
import { memoryStore } from "@pds/storage";

const hashers = [murmur64a(), murmur3(7n), await xxhash64(7n)];
const reopened = (hasher) => BloomFilter.fromBytes(BloomFilter.from(["a"], { hasher }).toBytes(), { hasher });
console.log(hashers.every((hasher) => reopened(hasher).has("a"))); // true

const history = new SeenHistory({ store: memoryStore(), hasher: hashers[2], window: "1d" });
await history.record("ann", ["a"]);
console.log(await history.unseen("ann", ["a", "b"])); // [ 'b' ]
`;

describe.each(["npm", "pnpm"])("with %s", (manager) => {
  test("one tarball installs, with its types", async () => {
    const folder = install(manager, ["bloom"]);
    expect(readdirSync(join(folder, "node_modules/@pds"))).toEqual(["bloom"]);
    typeCheck(folder, ["@pds/bloom"]);
    await expectExampleRuns(folder, exampleOf(published("bloom")));
  });

  test("two work together, and a counter takes Redis's fast path", async () => {
    const folder = install(manager, ["hyperloglog", "redis"], REDIS_CLIENT);
    typeCheck(folder, [], { code: ON_REDIS_TYPES });
    await expectExampleRuns(folder, ON_REDIS, withRedis);
  });

  test("a hasher and a store from their own tarballs serve a third", async () => {
    await expectExampleRuns(install(manager, ["bloom", "hash", "storage"]), WITH_FOUNDATIONS);
  });

  test("the command installs", () => {
    expectCommandCounts(install(manager, ["cli"]));
  });
});
