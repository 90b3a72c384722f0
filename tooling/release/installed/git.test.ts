// These work from the last commit, not from the working tree.
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { LIBRARIES, publicEntriesOf, ROOT, read, subpathOf } from "@pds/scripts/workspaces";
import { scratchFiles } from "@pds/testing/scratch";
import { expect, test } from "vitest";
import { codeBlocks, exampleOf, needsRedis } from "../repository";
import { expectCommandCounts, expectExampleRuns, installProject, run, tool, typeCheck } from "./project";

const scratch = scratchFiles();

test("installing the repository from git gives the command, and the libraries as subpaths and as one", async () => {
  const commit = run("git", ["rev-parse", "HEAD"], ROOT).trim();
  const pds = `git+${pathToFileURL(join(ROOT, ".")).href.replace(/\/$/, "")}#${commit}`;
  const folder = installProject(scratch(), { dependencies: { pds } }, "npm", ["--allow-git=root"]);
  expectCommandCounts(folder);
  const subpaths = LIBRARIES.flatMap((library) => publicEntriesOf(library).map((entry) => subpathOf(library, entry)));
  typeCheck(folder, ["pds", ...subpaths.map((subpath) => `pds/${subpath}`)]);

  const examples = [...codeBlocks(read("README.md"), "js"), ...LIBRARIES.map(exampleOf)];
  for (const example of examples.filter((code) => !needsRedis(code))) {
    await expectExampleRuns(folder, example.replaceAll('"@pds/', '"pds/'));
  }

  // Two libraries that export different things under one name would lose one of them, or both.
  const program = `import { createRequire } from "node:module";
    for (const load of [(name) => import(name), createRequire(import.meta.url)]) {
      const whole = await load("pds");
      for (const name of ${JSON.stringify(LIBRARIES.map(({ name }) => name))}) {
        const exported = Object.entries(await load("pds/" + name));
        console.log(name, exported.length > 0 && exported.every(([key, value]) => whole[key] === value));
      }
    }`;
  writeFileSync(join(folder, "whole.mjs"), program);
  const allThere = LIBRARIES.map(({ name }) => `${name} true\n`).join("");
  expect(run(process.execPath, ["whole.mjs"], folder)).toBe(allThere.repeat(2));
});

test("changeset version moves every package together", () => {
  const folder = scratch();
  run("git", ["clone", "--quiet", ROOT, folder], ROOT);
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  writeFileSync(join(folder, ".changeset/trial.md"), '---\n"@pds/hash": patch\n---\n\nA trial.\n');
  const manifest = (name) => JSON.parse(readFileSync(join(folder, `packages/${name}/package.json`), "utf8"));
  const before = manifest("bloom").version;
  run(tool("changeset"), ["version"], folder);
  const { version, dependencies } = manifest("bloom");
  expect(version).not.toBe(before);
  const versions = [dependencies["@pds/hash"], ...LIBRARIES.map(({ name }) => manifest(name).version)];
  expect(new Set(versions)).toEqual(new Set([version]));
});
