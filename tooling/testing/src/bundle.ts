// Child processes cannot load TypeScript, and a build may be stale. So they run on sources bundled on the spot.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { builtPageForEsbuild } from "@pds/scripts/built-page";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { afterAll } from "vitest";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

const othersStayOutside: Plugin = {
  name: "others stay outside",
  setup(build) {
    build.onResolve({ filter: /^[\w@]/ }, ({ path, kind }) => ({
      external: kind !== "entry-point" && !path.startsWith("@pds/"),
    }));
  },
};

/**
 * Returns two ways to bundle. What they write goes when the test file ends, and is inside the checkout,
 * where the imports that stay outside resolve.
 */
export function bundler() {
  const cache = join(ROOT, "node_modules/.cache/pds-tests");
  mkdirSync(cache, { recursive: true });
  const parent = mkdtempSync(join(cache, "bundles-"));
  afterAll(() => rmSync(parent, { recursive: true, force: true }));

  async function write(options: BuildOptions): Promise<string> {
    const outdir = mkdtempSync(join(parent, "bundle-"));
    await build({
      bundle: true,
      format: "esm",
      platform: "node",
      tsconfig: join(ROOT, "tsconfig.base.json"),
      plugins: [othersStayOutside, builtPageForEsbuild],
      outdir,
      ...options,
    });
    writeFileSync(join(outdir, "package.json"), '{ "type": "module" }');
    return outdir;
  }

  return {
    /** The path of a program with this text. */
    program: async (contents: string) => join(await write({ stdin: { contents, resolveDir: ROOT } }), "stdin.js"),
    /** A folder with a NAME.js for each NAME.ts. The paths are from the root, and may have wildcards. */
    entries: (...paths: string[]) => write({ entryPoints: paths.map((path) => join(ROOT, path)) }),
  };
}
