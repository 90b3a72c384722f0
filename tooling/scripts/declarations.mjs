// Writes every library's types to dist/NAME, from where its build copies them. One compiler does them all, since
// starting one for each is most of the cost. `npm run typecheck` checks the types, so this does not.
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";
import ts from "typescript";
import { entriesOf, LIBRARIES, ROOT } from "./workspaces.mjs";

const OUT = join(ROOT, "tooling/scripts/dist");
const UNBUNDLED = join(OUT, "unbundled");

function stopAt(diagnostics) {
  if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({})));
}

function declareEachSource() {
  const { fileNames, options } = ts.getParsedCommandLineOfConfigFile(
    join(ROOT, "tooling/scripts/tsconfig.packages.json"),
    { noCheck: true, noEmit: false, declaration: true, emitDeclarationOnly: true, rootDir: ROOT, outDir: UNBUNDLED },
    { ...ts.sys, onUnRecoverableConfigFileDiagnostic: (diagnostic) => stopAt([diagnostic]) },
  );
  stopAt(ts.createProgram(fileNames, options).emit().diagnostics);
  return options;
}

/** The private packages are folded in, and the library's dependencies stay imports. */
async function bundleDeclarations(library, paths) {
  const { name, folder, manifest } = library;
  const imported = [manifest.name, ...Object.keys(manifest.dependencies ?? {})];
  const pathOf = (entry) => join(UNBUNDLED, folder, "src", `${entry}.d.ts`);
  const bundle = await rollup({
    input: Object.fromEntries(entriesOf(library).map((entry) => [entry, pathOf(entry)])),
    external: (specifier) => imported.some((other) => specifier === other || specifier.startsWith(`${other}/`)),
    plugins: [dts({ compilerOptions: { baseUrl: UNBUNDLED, paths } })],
    onwarn({ code, message }) {
      if (code !== "CIRCULAR_DEPENDENCY") throw new Error(message);
    },
  });
  for (const ending of ["d.ts", "d.cts"]) {
    await bundle.write({
      dir: join(OUT, name),
      entryFileNames: `[name].${ending}`,
      chunkFileNames: (chunk) => `${basename(chunk.name, ".d")}-[hash].${ending}`,
    });
  }
}

rmSync(OUT, { recursive: true, force: true });
const { paths } = declareEachSource();
const declaredPaths = Object.fromEntries(
  Object.entries(paths).map(([name, [path]]) => [name, [path.replace(/\.ts$/, ".d.ts")]]),
);
for (const library of LIBRARIES) await bundleDeclarations(library, declaredPaths);
rmSync(UNBUNDLED, { recursive: true });
