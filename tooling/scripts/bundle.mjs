// Gathers the built packages into the root's dist/, for installing this repository from git.
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { copyLinked } from "./linked-copy.mjs";
import { LIBRARIES, PUBLISHED, ROOT, read } from "./workspaces.mjs";

function reexports(extension) {
  return LIBRARIES.map(({ name }) => `export * from "./${name}/index.${extension}";\n`).join("");
}

/** Libraries that bundle one private package each declare its types, and TypeScript wants to be told whose to export. */
function sharedTypes(extension) {
  const owners = new Map();
  for (const { name, folder } of LIBRARIES) {
    const lists = read(`${folder}/dist/index.d.ts`).match(/^export \{.*/gm) ?? [];
    for (const [, type] of lists.join("").matchAll(/\btype (\w+)/g))
      owners.set(type, [...(owners.get(type) ?? []), name]);
  }
  const shared = [...owners].filter(([, names]) => names.length > 1);
  return shared.map(([type, [name]]) => `export type { ${type} } from "./${name}/index.${extension}";\n`).join("");
}

process.chdir(ROOT);
rmSync("dist", { recursive: true, force: true });
copyLinked(PUBLISHED, "dist", (name) => name);
chmodSync("dist/cli/main.js", 0o755);

writeFileSync("dist/index.js", reexports("js"));
writeFileSync("dist/index.d.ts", reexports("js") + sharedTypes("js"));
writeFileSync("dist/index.d.cts", reexports("cjs") + sharedTypes("cjs"));
const spreads = LIBRARIES.map(({ name }) => `  ...require("./${name}/index.cjs"),\n`);
writeFileSync("dist/index.cjs", `module.exports = {\n${spreads.join("")}};\n`);
