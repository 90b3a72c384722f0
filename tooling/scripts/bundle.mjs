// Gathers the built packages into the root's dist/, for installing this repository from git.
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { copyLinked } from "./linked-copy.mjs";
import { LIBRARIES, PUBLISHED, ROOT } from "./workspaces.mjs";

function reexports(extension) {
  return LIBRARIES.map(({ name }) => `export * from "./${name}/index.${extension}";\n`).join("");
}

process.chdir(ROOT);
rmSync("dist", { recursive: true, force: true });
copyLinked(PUBLISHED, "dist", (name) => name);
chmodSync("dist/cli/main.js", 0o755);

writeFileSync("dist/index.js", reexports("js"));
writeFileSync("dist/index.d.ts", reexports("js"));
writeFileSync("dist/index.d.cts", reexports("cjs"));
const spreads = LIBRARIES.map(({ name }) => `  ...require("./${name}/index.cjs"),\n`);
writeFileSync("dist/index.cjs", `module.exports = {\n${spreads.join("")}};\n`);
