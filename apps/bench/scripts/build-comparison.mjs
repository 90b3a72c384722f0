// Builds `npm start` straight from the sources that it imports. The packages' own builds spend their time on types.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

console.error("Building the comparison...");
await build({
  absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
  entryPoints: ["src/commands/compare.main.ts"],
  // Not dist/, which the full build empties and caches.
  outdir: "node_modules/.cache/start",
  outExtension: { ".js": ".mjs" },
  bundle: true,
  // The report's code is then loaded only for --report.
  splitting: true,
  format: "esm",
  platform: "node",
  // Packages from the registry stay outside. tsconfig.json sends ours to their sources.
  external: ["@observablehq/plot", "commander", "esbuild", "linkedom", "xxhash-wasm"],
  // As the libraries are built, so that the times are those that a user gets.
  target: "es2022",
  minifySyntax: true,
});
