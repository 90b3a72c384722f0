import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const SOURCES = fileURLToPath(new URL("../src", import.meta.url));
const ORDER = ["errors", "options", "bytes", "text", "formats", "rows", "values", "read", "index"];

const stageOf = (path) => ORDER.indexOf(path.split(sep)[0].replace(/\.ts$/, ""));

test("no stage imports a later one", () => {
  const files = readdirSync(SOURCES, { recursive: true }).filter((path) => path.endsWith(".ts"));
  const imports = files.flatMap((path) =>
    [...readFileSync(join(SOURCES, path), "utf8").matchAll(/ from "(\.[^"]+)"/g)].map(([, target]) => ({
      path,
      target: join(dirname(path), target),
    })),
  );
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter(({ path, target }) => stageOf(target) > stageOf(path))).toEqual([]);
});
