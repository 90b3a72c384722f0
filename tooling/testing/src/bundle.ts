// Child processes cannot load TypeScript, and a build may be stale. So they run on sources bundled on the spot.
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { builtPageForEsbuild } from "@pds/scripts/built-page";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { inject } from "vitest";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

const othersStayOutside: Plugin = {
  name: "others stay outside",
  setup(build) {
    build.onResolve({ filter: /^[\w@]/ }, ({ path, kind }) => ({
      external: kind !== "entry-point" && !path.startsWith("@pds/"),
    }));
  },
};

/** Returns two ways to bundle. What they write lasts for the run. */
export function bundler() {
  async function write(options: BuildOptions): Promise<string> {
    const outdir = mkdtempSync(join(inject("runFolder"), "bundle-"));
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
