// Lays a built package out so that it needs no other @pds package: its siblings go into its dist/siblings/.
// They are not bundleDependencies, which Yarn and Bun still look for on the registry.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { copyLinked } from "./linked-copy.mjs";
import { installSet, outsideDependenciesOf, PUBLISHED, ROOT } from "./workspaces.mjs";

/** With its TSDoc, if it has any. */
const PRIVATE_MEMBER = /^(?: +\/\*\*(?:[^*]|\*(?!\/))*\*\/\n)? +private (?!constructor\b).*;\n/gm;

/**
 * TypeScript takes two copies of a class that has private members for different types, and would refuse
 * the HyperLogLog that one tarball returns as an argument to another's. Without them it compares what is public.
 */
function dropPrivateMembers(folder) {
  for (const file of readdirSync(folder, { recursive: true }).filter((name) => /\.d\.c?ts$/.test(name))) {
    const path = join(folder, file);
    writeFileSync(path, readFileSync(path, "utf8").replace(PRIVATE_MEMBER, ""));
  }
}

function manifestOf({ manifest }, carried) {
  const { scripts, devDependencies, ...published } = manifest;
  return { ...published, dependencies: outsideDependenciesOf(carried) };
}

/** Writes the package into `folder`, ready for `npm pack`. */
export function writeStandalone(workspace, folder) {
  const carried = PUBLISHED.filter(({ name }) => installSet(workspace).includes(name));
  copyLinked(carried, folder, (name) => (name === workspace.name ? "dist" : `dist/siblings/${name}`));
  dropPrivateMembers(folder);
  for (const file of ["README.md", "LICENSE", ...workspace.manifest.files.filter((name) => name !== "dist")]) {
    const source = join(ROOT, workspace.folder, file);
    // A package has no changelog before its first release.
    if (existsSync(source)) cpSync(source, join(folder, file), { recursive: true });
  }
  // A sibling's licence may hold notices of its own.
  for (const sibling of carried.filter((other) => other !== workspace)) {
    cpSync(join(ROOT, sibling.folder, "LICENSE"), join(folder, "dist/siblings", sibling.name, "LICENSE"));
  }
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifestOf(workspace, carried), null, 2)}\n`);
}
