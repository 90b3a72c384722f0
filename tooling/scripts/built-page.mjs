// The dashboard carries its page as text, so that it needs no file system. That text is the module "page.built", which
// is made whenever it is imported: by the build, by vitest and by the tests' bundles. None of them can see a stale copy.
import { join } from "node:path";
import { build } from "esbuild";
import { ROOT } from "./workspaces.mjs";

const NAME = /\/page\.built$/;

async function moduleText() {
  const { outputFiles } = await build({
    absWorkingDir: join(ROOT, "packages/dashboard/page"),
    entryPoints: ["main.tsx", "style.css", "icon.svg"],
    loader: { ".svg": "copy" },
    outdir: "built",
    write: false,
    bundle: true,
    minify: true,
    format: "esm",
    target: ["es2022", "chrome111", "firefox115", "safari16.4"],
  });
  const fileEnding = (extension) => {
    const { text, hash } = outputFiles.find(({ path }) => path.endsWith(extension));
    return JSON.stringify({ text, version: Buffer.from(hash, "base64").toString("hex") });
  };
  return `export const script = ${fileEnding(".js")}, style = ${fileEnding(".css")}, icon = ${fileEnding(".svg")};`;
}

export const builtPageForEsbuild = {
  name: "built page",
  setup(bundle) {
    bundle.onResolve({ filter: NAME }, () => ({ path: "page", namespace: "built" }));
    bundle.onLoad({ filter: /^page$/, namespace: "built" }, async () => ({ contents: await moduleText() }));
  },
};

export const builtPageForVite = {
  name: "built page",
  enforce: "pre",
  resolveId: (specifier) => (NAME.test(specifier) ? "\0built page" : undefined),
  load: (id) => (id === "\0built page" ? moduleText() : undefined),
};
