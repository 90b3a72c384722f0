import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { ROOT } from "../repository";

async function bundle(contents) {
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: ROOT },
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    metafile: true,
  });
  const used = Object.entries(Object.values(metafile.outputs)[0].inputs).filter(
    ([, { bytesInOutput }]) => bytesInOutput > 0,
  );
  return {
    gzipped: gzipSync(outputFiles[0].contents).length,
    hasXxhash: used.some(([path]) => path.includes("xxhash-wasm")),
  };
}

test.each([
  ["HyperLogLog", "hyperloglog"],
  ["BloomFilter", "bloom"],
])("%s alone is at most 9 KB gzipped, without xxhash-wasm", async (name, library) => {
  const { gzipped, hasXxhash } = await bundle(`export { ${name} } from "@pds/${library}";`);
  console.log(`${name}: ${gzipped} bytes gzipped`);
  expect(hasXxhash).toBe(false);
  expect(gzipped).toBeLessThanOrEqual(9000);
});

test("xxhash-wasm is bundled when it is used", async () => {
  expect((await bundle('export { xxhash64 } from "@pds/hash";')).hasXxhash).toBe(true);
});
