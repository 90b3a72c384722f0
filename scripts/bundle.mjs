// Gathers the built packages into the root's dist/, for installing this repository from git.
// The @pds names are on no registry, so their imports of one another become relative paths.
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const libraries = Object.keys(exports).flatMap((path) => /^\.\/([a-z-]+)$/.exec(path)?.[1] ?? []);
const IMPORT = /((?:from|import|require\()\s*["'])@pds\/([a-z-]+)(?:\/(internal))?(["'])/g;

rmSync("dist", { recursive: true, force: true });
for (const [name, folder] of [...libraries.map((name) => [name, `packages/${name}`]), ["cli", "apps/cli"]]) {
  mkdirSync(`dist/${name}`, { recursive: true });
  for (const file of readdirSync(`${folder}/dist`)) {
    const extension = /\.c[jt]s$/.test(file) ? "cjs" : "js";
    const source = readFileSync(`${folder}/dist/${file}`, "utf8");
    const linked = source.replace(
      IMPORT,
      (_, before, other, entry = "index", after) => `${before}../${other}/${entry}.${extension}${after}`,
    );
    writeFileSync(`dist/${name}/${file}`, name === "cli" ? `#!/usr/bin/env node\n${linked}` : linked);
  }
}
chmodSync("dist/cli/main.js", 0o755);

const reexports = (extension) => libraries.map((name) => `export * from "./${name}/index.${extension}";\n`).join("");
writeFileSync("dist/index.js", reexports("js"));
writeFileSync("dist/index.d.ts", reexports("js"));
writeFileSync("dist/index.d.cts", reexports("cjs"));
writeFileSync(
  "dist/index.cjs",
  `module.exports = {\n${libraries.map((name) => `  ...require("./${name}/index.cjs"),\n`).join("")}};\n`,
);
