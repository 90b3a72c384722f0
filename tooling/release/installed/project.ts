import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, read } from "@pds/scripts/workspaces";
import { startRedis } from "@pds/testing/redis";
import { scratchFiles } from "@pds/testing/scratch";
import { expect, onTestFinished } from "vitest";
import { statedOutput } from "../repository";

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

const scratch = scratchFiles();
const programs = new Map<string, string>();

/** A program from the registry, installed once and outside the checkout, where it could take another's place. */
function outsideTool(name, version, program = name) {
  if (!programs.has(name)) {
    const folder = installProject(scratch(), { dependencies: { [name]: version } });
    programs.set(name, join(folder, "node_modules/.bin", program));
  }
  return programs.get(name);
}

/** An empty project outside the checkout, with these dependencies installed by npm or pnpm. */
export function installProject(folder, manifest, manager = "npm", flags = []) {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, ...manifest }));
  if (manager === "pnpm") run(outsideTool("pnpm", "10"), ["install", "--prefer-offline", ...flags], folder);
  else run("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...flags], folder);
  return folder;
}

export const REDIS_CLIENT = { ioredis: JSON.parse(read("package.json")).devDependencies.ioredis };

/** The environment of an example that needs a Redis of its own. */
export async function withRedis() {
  const server = await startRedis();
  onTestFinished(server.stop);
  return { REDIS_URL: `redis://${server.host}:${server.port}` };
}

export function expectCommandCounts(folder) {
  const input = "id,n\na,1\nb,2\na,3\n";
  expect(run(join(folder, "node_modules/.bin/pds"), ["count", "--column", "id"], folder, { input })).toBe("2\n");
}

/** An example rewritten to load its imports with require(). */
function asCommonJs(code) {
  return `(async () => {\n${code.replace(/^import (.+?) from (".+?");$/gms, "const $1 = require($2);")}})();\n`;
}

/** The compiler that builds the packages, and the oldest that their types are for. */
const compilers = () => [tool("tsc"), outsideTool("typescript", "~5.4.5", "tsc")];

/** Checks the package's own declarations too, from ESM and CommonJS under nodenext and from a bundler. */
export function typeCheck(folder, specifiers, { code = "", lib = "es2022" } = {}) {
  const source = specifiers
    .map(
      (specifier, i) =>
        `import * as library${i} from "${specifier}";\nexport const names${i}: string[] = Object.keys(library${i});\n`,
    )
    .join("");
  for (const name of ["types.mts", "types.cts", "types.ts"]) writeFileSync(join(folder, name), source + code);
  const flags = ["--noEmit", "--strict", "--target", "es2022", "--lib", lib];
  for (const tsc of compilers()) {
    run(tsc, [...flags, "--module", "nodenext", "types.mts", "types.cts"], folder);
    run(tsc, [...flags, "--module", "esnext", "--moduleResolution", "bundler", "types.ts"], folder);
  }
}

/** Runs an example by import and by require, and expects what its comments say. `prepare` gives each run's environment. */
export async function expectExampleRuns(folder, example, prepare = async () => ({})) {
  for (const [file, code] of Object.entries({ "example.mjs": example, "example.cjs": asCommonJs(example) })) {
    writeFileSync(join(folder, file), code);
    expect(run(process.execPath, [file], folder, { env: await prepare() })).toBe(statedOutput(example));
  }
}
