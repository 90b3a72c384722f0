import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { bundledInto, LIBRARIES, ROOT, ROWS, read, WORKSPACES, workspacesAmong } from "@pds/scripts/workspaces";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { filesIn } from "../repository";

/** What reaches users inside a library, and so has to run in any runtime. */
const PORTABLE = new Set([...LIBRARIES, ...LIBRARIES.flatMap(bundledInto)]);

const rowOf = ({ manifest }) => ROWS.indexOf(manifest.pds?.row);
const packageOf = (specifier) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];

function importsOf({ folder }) {
  return filesIn(`${folder}/src`, /\.ts$/).flatMap((path) =>
    ts.preProcessFile(read(path)).importedFiles.map(({ fileName }) => ({ path, specifier: fileName })),
  );
}

describe.each(WORKSPACES)("$folder", (workspace) => {
  const { folder, manifest } = workspace;
  const imports = importsOf(workspace);

  test("imports only what its manifest lists", () => {
    // A private program is never installed, so all its development dependencies are at hand.
    const isPrivateProgram = manifest.private && !PORTABLE.has(workspace);
    const listed = [
      manifest.name,
      ...Object.keys({ ...manifest.dependencies, ...(isPrivateProgram && manifest.devDependencies) }),
      ...bundledInto(workspace).map((other) => other.manifest.name),
    ];
    const isAllowed = ({ path, specifier }) => {
      if (specifier.startsWith(".")) return new URL(specifier, `file:///${path}`).pathname.startsWith(`/${folder}/`);
      return specifier.startsWith("node:") ? !PORTABLE.has(workspace) : listed.includes(packageOf(specifier));
    };
    expect(imports.length).toBeGreaterThan(0);
    expect(imports.filter((each) => !isAllowed(each))).toEqual([]);
  });

  test("imports only from lower rows", () => {
    const imported = workspacesAmong(Object.fromEntries(imports.map(({ specifier }) => [packageOf(specifier), true])));
    const notBelow = imported.filter((other) => other !== workspace && rowOf(other) >= rowOf(workspace));
    expect(ROWS).toContain(manifest.pds?.row);
    expect(notBelow.map(({ name }) => name)).toEqual([]);
  });
});

test("the libraries depend on nothing outside but xxhash-wasm", () => {
  const needed = [...PORTABLE].flatMap(({ manifest }) => Object.keys(manifest.dependencies ?? {}));
  expect(needed.filter((name) => !name.startsWith("@pds/"))).toEqual(["xxhash-wasm"]);
});

/** Each source file of the repository, with those that it imports, be it only for types. */
function importGraph() {
  const listed = execFileSync("git", ["ls-files", "--cached", "--others", "--exclude-standard", "-z"], { cwd: ROOT });
  const isSource = (path) => /\.[cm]?[jt]sx?$/.test(path) && existsSync(join(ROOT, path));
  const sources = new Set(`${listed}`.split("\0").filter(isSource));
  const importedBy = (path) =>
    ts
      .preProcessFile(read(path))
      .importedFiles.flatMap(({ fileName }) => targetOf(path, fileName) ?? [])
      .flatMap((target) => ["", ".ts", ".tsx", "/index.ts"].map((ending) => target + ending))
      .filter((target) => sources.has(target));
  return new Map([...sources].map((path) => [path, importedBy(path)]));
}

/** A path without its ending. A package's name counts too, since one of its entries may import another by it. */
function targetOf(path, specifier) {
  if (specifier.startsWith(".")) return posix.join(posix.dirname(path), specifier.replace(/\.js$/, ""));
  const workspace = WORKSPACES.find(({ manifest }) => manifest.name === packageOf(specifier));
  return workspace && `${workspace.folder}/src${specifier.slice(workspace.manifest.name.length)}`;
}

function circlesIn(graph) {
  const circles = [];
  const finished = new Set();
  function visit(path, trail) {
    if (trail.includes(path)) circles.push([...trail.slice(trail.indexOf(path)), path].join(" > "));
    else if (!finished.has(path)) {
      for (const next of graph.get(path)) visit(next, [...trail, path]);
      finished.add(path);
    }
  }
  for (const path of graph.keys()) visit(path, []);
  return circles;
}

test("no source file is in an import circle", () => {
  const graph = importGraph();
  expect(circlesIn(graph)).toEqual([]);
  // One import the other way is found, where the way back is an import of a type.
  graph.get("packages/hash/src/item.ts").push("packages/hash/src/hasher.ts");
  expect(circlesIn(graph).join()).toMatch(/hasher\.ts > packages\/hash\/src\/item\.ts/);
});
