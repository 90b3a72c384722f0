// Each size is listed, so that growth is seen in review. Accept a change with `npm test -w @pds/release -- -u`.
import { createRequire } from "node:module";
import { gzipSync } from "node:zlib";
import { LIBRARIES, ROOT, workspacesAmong } from "@pds/scripts/workspaces";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { KERNEL_BASE64 } from "../../../packages/hash/src/murmur3/kernel.generated";

const BUDGET = 13_000;

/** MurmurHash3's WebAssembly, and a constant of its JavaScript twin. */
const MURMUR3_TRACES = [KERNEL_BASE64, `${0x52dce729}`];

/** A constant of Fingerprint2011, and one of CityHash64. */
const CITY_TRACES = [`${0xa5b85c5e}`, `${0xc3a5c85c}`];

async function bundle(contents) {
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: ROOT },
    // Or a package's tsconfig.json would send its siblings' names to their sources.
    tsconfigRaw: {},
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    metafile: true,
  });
  const inputs = Object.entries(Object.values(metafile.outputs)[0].inputs);
  return {
    minified: outputFiles[0].contents.length,
    gzipped: gzipSync(outputFiles[0].contents).length,
    hasEngine: /maxBufferBytes|@pds\/timeline/.test(outputFiles[0].text),
    hasMurmur3: MURMUR3_TRACES.map((trace) => outputFiles[0].text.includes(trace)),
    hasCityHashes: CITY_TRACES.map((trace) => outputFiles[0].text.includes(trace)),
    hasXxhash: inputs.some(([path, { bytesInOutput }]) => path.includes("xxhash-wasm") && bytesInOutput > 0),
  };
}

/** A structure is a class that opens a saved form. Counters and histories need a store's machinery too, and have no cap. */
const isStructure = (value) => Boolean(value.fromBytes || value.load);
const usesStore = (value) => Boolean(value.prototype?.flush || value.prototype?.claim);

const exportsOf = ({ manifest }) => createRequire(import.meta.url)(manifest.name);

/** Those that it only passes on are listed where they come from. */
function listedOf(library) {
  const passedOn = workspacesAmong(library.manifest.dependencies).flatMap((other) => Object.values(exportsOf(other)));
  return Object.entries(exportsOf(library)).filter(
    ([, value]) => (isStructure(value) || usesStore(value)) && !passedOn.includes(value),
  );
}

test.each(LIBRARIES.filter((library) => listedOf(library).length > 0))(
  "$name has the listed sizes, without xxhash-wasm, and each bare structure is at most 13 KB gzipped",
  async (library) => {
    let listing = "";
    for (const [name, value] of listedOf(library)) {
      const { minified, gzipped, hasXxhash, hasEngine } = await bundle(
        `export { ${name} } from "${library.manifest.name}";`,
      );
      console.log(`${name}: ${gzipped} bytes gzipped`);
      expect([hasXxhash, hasEngine]).toEqual([false, name.endsWith("Counter")]);
      if (isStructure(value)) expect(gzipped).toBeLessThanOrEqual(BUDGET);
      // The gzipped size is left out of the listing because it differs between versions of zlib.
      listing += `${name}: ${(minified / 1000).toFixed(1)} KB minified\n`;
    }
    await expect(listing).toMatchFileSnapshot(`../sizes/${library.name}.txt`);
  },
);

test("xxhash-wasm is bundled when it is used", async () => {
  expect((await bundle('export { xxhash64 } from "@pds/hash";')).hasXxhash).toBe(true);
});

test("murmur3 is bundled only when it is used", async () => {
  const others = LIBRARIES.filter(({ name }) => !["hash", "interop", "theta", "analytics", "dashboard"].includes(name));
  const everythingElse = others.map(({ manifest }, i) => `export * as library${i} from "${manifest.name}";`).join("");
  const unused = await bundle(`export { murmur64a, xxhash64 } from "@pds/hash";${everythingElse}`);
  expect(unused.hasMurmur3).toEqual([false, false]);
  const otherHashes = await bundle('export { SparkBloomFilter, encodePostgresHll } from "@pds/interop";');
  expect(otherHashes.hasMurmur3).toEqual([false, false]);
  expect((await bundle('export { murmur3 } from "@pds/hash";')).hasMurmur3).toEqual([true, true]);
});

test.each([
  ["DataSketchesHll, GuavaBloomFilter, decodeDataSketchesTheta", [false, false]],
  ["BigQueryHll", [true, false]],
  ["ClickHouseHll", [false, true]],
])("a bundle of %s has only its own warehouse's hash", async (names, expected) => {
  expect((await bundle(`export { ${names} } from "@pds/interop";`)).hasCityHashes).toEqual(expected);
});
