// Serves every workspace: vitest finds it from whichever folder it is run in.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin } from "vitest/config";
import { builtPageForVite } from "./tooling/scripts/built-page.mjs";
import { LIBRARIES } from "./tooling/scripts/workspaces.mjs";

const packages = fileURLToPath(new URL("packages", import.meta.url));
const testing = fileURLToPath(new URL("tooling/testing/src", import.meta.url));
const libraryName = `(${LIBRARIES.map(({ name }) => name).join("|")})`;

function commandTests(): string[] {
  const folder = fileURLToPath(new URL("apps/cli/test", import.meta.url));
  const names = readdirSync(folder).filter((name) => name.endsWith(".test.ts"));
  return names.map((name) => join(folder, name));
}

/**
 * Vitest reads an imported name through a getter on every use, which makes the libraries' hot loops several times slower.
 * This copies each into a constant, on the same line. The libraries import no variable that changes.
 */
const importsAsConstants: Plugin = {
  name: "imports as constants",
  enforce: "post",
  transform(code, id) {
    if (!/\/packages\/[^/]+\/src\//.test(id)) return undefined;
    const rewritten = code.replace(
      /^import \{([^}]*)\} from ("[^"]+");/gm,
      (_, names, source, offset) =>
        `import * as module${offset} from ${source}; const {${names.replaceAll(" as ", ": ")}} = module${offset};`,
    );
    return { code: rewritten, map: null };
  },
};

export default defineConfig({
  plugins: [importsAsConstants, builtPageForVite],
  resolve: {
    // Tests run on the sources, so a stale build can hide nothing.
    alias: [
      { find: new RegExp(`^@pds/${libraryName}$`), replacement: `${packages}/$1/src/index.ts` },
      { find: new RegExp(`^@pds/${libraryName}/(\\w+)$`), replacement: `${packages}/$1/src/$2.ts` },
    ],
  },
  test: {
    include: ["**/test/**/*.test.ts"],
    globalSetup: join(testing, "run-folder.ts"),
    setupFiles: join(testing, "quick-equality.ts"),
    // No test measures time: these limits only end a hang, on however slow a machine.
    testTimeout: 180_000,
    hookTimeout: 120_000,
    // The command's tests run a bundle of it, so vitest cannot see what they import.
    watchTriggerPatterns: [{ pattern: /\/(apps\/cli|packages\/input)\/src\//, testsToRun: commandTests }],
    coverage: {
      include: ["packages/*/src/**/*.ts"],
      reporter: ["text", "html"],
      thresholds: { lines: 95 },
    },
  },
});
