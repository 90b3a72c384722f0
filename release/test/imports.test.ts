import { expect, test } from "vitest";
import { filesIn, read } from "../repository";

const STRUCTURES = ["checks", "hash", "storage"];
const LIBRARIES = [...STRUCTURES, "hyperloglog", "bloom", "redis-compat-encoding"];

/** The @pds packages that each may import. Libraries import nothing else but what OUTSIDE lists: no `node:` module either. */
const BELOW = {
  "packages/checks": [],
  "packages/hash": ["checks"],
  "packages/storage": ["checks"],
  "packages/hyperloglog": STRUCTURES,
  "packages/bloom": STRUCTURES,
  "packages/redis-compat-encoding": STRUCTURES,
  "packages/redis": LIBRARIES,
  "apps/input": [],
  "apps/cli": [...LIBRARIES, "input"],
  "apps/bench": [...LIBRARIES, "redis", "input"],
};
const OUTSIDE = { "packages/hash": ["xxhash-wasm"] };

test.each(Object.entries(BELOW))("%s imports only downward", (folder, below) => {
  const imports = filesIn(`${folder}/src`, /\.ts$/).flatMap((path) =>
    [...read(path).matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, name]) => ({ path, name })),
  );
  const isAllowed = ({ name }) => {
    if (name.startsWith("@pds/")) return below.includes(name.split("/")[1]);
    return folder.startsWith("apps/") || name.startsWith("./") || OUTSIDE[folder]?.includes(name);
  };
  expect(imports.length).toBeGreaterThan(0);
  expect(imports.filter((each) => !isAllowed(each))).toEqual([]);
});
