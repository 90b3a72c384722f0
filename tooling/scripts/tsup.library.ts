// How every library is built: ESM, CommonJS and types for each entry of its manifest, with the private packages folded in.
import { readFileSync } from "node:fs";
import { defineConfig } from "tsup";
import { builtPageForEsbuild } from "./built-page.mjs";

const { name, exports } = JSON.parse(readFileSync("package.json", "utf8"));
const entries = Object.keys(exports)
  .filter((path) => path !== "./package.json")
  .map((path) => (path === "." ? "src/index.ts" : `src/${path.slice("./".length)}.ts`));

export default defineConfig({
  entry: entries,
  format: ["esm", "cjs"],
  platform: "neutral",
  target: "es2022",
  // The types, which declarations.mjs has written.
  publicDir: `../../tooling/scripts/dist/${name.slice("@pds/".length)}`,
  sourcemap: true,
  // One entry may import another by the package's name, so that CommonJS loads its code once.
  external: [name],
  // Inlines the constants of files that import nothing. esbuild turns others into variables, which a hot loop has to load.
  minifySyntax: true,
  clean: true,
  esbuildPlugins: [builtPageForEsbuild],
  esbuildOptions(options, { format }) {
    // Jest cannot run import() inside CommonJS without a flag, so that build uses require().
    if (format === "cjs") options.supported = { "dynamic-import": false };
  },
});
