import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../repository";

/** What an outer `npm run` says about this repository must not reach an install elsewhere. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_(local_prefix|workspace))|^TURBO_|^FORCE_COLOR$/i.test(name),
  ),
);

export function run(command, args, cwd, options = {}) {
  const { status, stdout, stderr } = spawnSync(command, args, {
    cwd,
    encoding: "utf8",
    ...options,
    env: { ...env, ...options.env },
  });
  if (status !== 0) throw new Error(`${command} ${args.join(" ")} failed:\n${stdout}${stderr}`);
  return stdout;
}

export const tool = (name) => join(ROOT, "node_modules/.bin", name);

/** An empty project outside the checkout, with these dependencies installed. */
export function installProject(folder, manifest) {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, ...manifest }));
  run("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline"], folder);
  return folder;
}

/** An example rewritten to load its imports with require(). */
export function asCommonJs(code) {
  return `(async () => {\n${code.replace(/^import (.+?) from (".+?");$/gms, "const $1 = require($2);")}})();\n`;
}

/** Checks the package's own declarations too, from ESM and CommonJS under nodenext and from a bundler. */
export function typeCheck(folder, specifiers) {
  const source = specifiers
    .map(
      (specifier, i) =>
        `import * as library${i} from "${specifier}";\nexport const names${i}: string[] = Object.keys(library${i});\n`,
    )
    .join("");
  for (const name of ["types.mts", "types.cts", "types.ts"]) writeFileSync(join(folder, name), source);
  const flags = ["--noEmit", "--strict", "--target", "es2022", "--lib", "es2022"];
  run(tool("tsc"), [...flags, "--module", "nodenext", "types.mts", "types.cts"], folder);
  run(tool("tsc"), [...flags, "--module", "esnext", "--moduleResolution", "bundler", "types.ts"], folder);
}
