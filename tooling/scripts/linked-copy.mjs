// The @pds names are on no registry, so packages that are installed as one import one another by relative paths.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { ROOT, read } from "./workspaces.mjs";

const IMPORT = /((?:from|import\(?|require\()\s*["'])@pds\/([a-z-]+)(?:\/([a-z-]+))?(?=["'])/g;
const COMMENT_LINE = /^\s*\*/;

/** `pathTo` gives the way from this file's folder to another package's. */
function linked(source, file, pathTo) {
  if (file.endsWith(".map")) return source;
  const extension = /\.c[jt]s$/.test(file) ? "cjs" : "js";
  const link = (_, before, other, entry = "index") => `${before}${pathTo(other)}/${entry}.${extension}`;
  // An example in TSDoc keeps its imports as they were written.
  return source
    .split("\n")
    .map((line) => (COMMENT_LINE.test(line) ? line : line.replace(IMPORT, link)))
    .join("\n");
}

/** Copies the builds of `workspaces` under `destination`, each into the folder that `placeOf` gives for its name. */
export function copyLinked(workspaces, destination, placeOf) {
  for (const { name, folder } of workspaces) {
    const target = join(destination, placeOf(name));
    const pathTo = (other) => {
      const path = posix.relative(placeOf(name), placeOf(other)) || ".";
      return path.startsWith(".") ? path : `./${path}`;
    };
    mkdirSync(target, { recursive: true });
    for (const file of readdirSync(join(ROOT, folder, "dist"))) {
      writeFileSync(join(target, file), linked(read(`${folder}/dist/${file}`), file, pathTo));
    }
  }
}
