// These work from the last commit, not from the working tree.
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { scratchFiles } from "../../testing/scratch";
import { codeBlocks, LIBRARIES, ROOT, statedOutput } from "../repository";
import { asCommonJs, installProject, run, tool, typeCheck } from "./project";

const scratch = scratchFiles();

test("installing the repository from git gives the command, and the libraries as subpaths", () => {
  const commit = run("git", ["rev-parse", "HEAD"], ROOT).trim();
  const folder = installProject(scratch(), {
    dependencies: { pds: `git+${pathToFileURL(join(ROOT, ".")).href.replace(/\/$/, "")}#${commit}` },
  });
  expect(
    run(join(folder, "node_modules/.bin/pds"), ["count", "--column", "id"], folder, { input: "id,n\na,1\nb,2\na,3\n" }),
  ).toBe("2\n");
  typeCheck(folder, ["pds", ...LIBRARIES.map((name) => `pds/${name}`)]);

  const examples = LIBRARIES.filter((name) => name !== "redis").map((name) =>
    codeBlocks(`packages/${name}/README.md`, "js")[0].replaceAll('"@pds/', '"pds/'),
  );
  const everything =
    'import { redisStore } from "pds/redis";\nimport { BloomFilter } from "pds";\nconsole.log(typeof redisStore, typeof BloomFilter); // function function\n';
  for (const example of [...examples, everything]) {
    for (const [file, code] of [
      ["example.mjs", example],
      ["example.cjs", asCommonJs(example)],
    ]) {
      writeFileSync(join(folder, file), code);
      expect(run(process.execPath, [file], folder)).toBe(statedOutput(example));
    }
  }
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
  expect([dependencies["@pds/hash"], ...LIBRARIES.map((name) => manifest(name).version)]).toEqual(
    Array(7).fill(version),
  );
});
