// What the repository is made of, read from its manifests. No list of packages is kept anywhere else.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** From the bottom up. A manifest names its row as `pds.row`, and imports only from lower ones. */
export const ROWS = ["core", "calendar", "foundations", "engines", "structures", "servers", "front-ends", "apps"];

export const read = (path) => readFileSync(join(ROOT, path), "utf8");

function workspacesIn(parent) {
  return readdirSync(join(ROOT, parent))
    .filter((name) => existsSync(join(ROOT, parent, name, "package.json")))
    .map((name) => ({
      name,
      folder: `${parent}/${name}`,
      manifest: JSON.parse(read(`${parent}/${name}/package.json`)),
    }));
}

/** Every package and app, as `{ name, folder, manifest }`. A folder's name is its package's, less the scope. */
export const WORKSPACES = ["packages", "apps"].flatMap(workspacesIn);
export const PUBLISHED = WORKSPACES.filter(({ manifest }) => !manifest.private);
export const LIBRARIES = PUBLISHED.filter(({ folder }) => folder.startsWith("packages/"));

/** The workspaces among a manifest's dependencies of one kind. */
export function workspacesAmong(dependencies = {}) {
  return WORKSPACES.filter(({ manifest }) => manifest.name in dependencies);
}

/** The names of all the workspaces that installing one brings, itself included, sorted. */
export function installSet({ name, manifest }) {
  return [...new Set([name, ...workspacesAmong(manifest.dependencies).flatMap(installSet)])].sort();
}

/** What these workspaces together ask of the registry. */
export function outsideDependenciesOf(workspaces) {
  const all = workspaces.flatMap(({ manifest }) => Object.entries(manifest.dependencies ?? {}));
  return Object.fromEntries(all.filter(([name]) => !name.startsWith("@pds/")).sort());
}

/** The private workspaces that are built into one. */
export function bundledInto({ manifest }) {
  const direct = workspacesAmong(manifest.devDependencies).filter((other) => other.manifest.private);
  return [...new Set([...direct, ...direct.flatMap(bundledInto)])];
}

/** A library's entry points: "index", and any other subpath of its `exports`. */
export function entriesOf({ manifest }) {
  return Object.keys(manifest.exports)
    .filter((path) => path !== "./package.json")
    .map((path) => (path === "." ? "index" : path.slice("./".length)));
}

/** Those of them that are for users. */
export function publicEntriesOf(library) {
  return entriesOf(library).filter((entry) => entry !== "internal");
}

/** What follows "@pds/" or "pds/" in an import of an entry. */
export function subpathOf({ name }, entry) {
  return entry === "index" ? name : `${name}/${entry}`;
}
