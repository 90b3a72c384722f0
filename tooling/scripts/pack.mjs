// `npm run pack -- NAME...` writes packed/pds-NAME-VERSION.tgz, which installs by itself. With no name it packs them all.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run, runNpm } from "./run.mjs";
import { writeStandalone } from "./standalone.mjs";
import { PUBLISHED, ROOT } from "./workspaces.mjs";

function packageNamed(word) {
  const workspace = PUBLISHED.find(({ name, manifest }) => word === name || word === manifest.name);
  if (workspace) return workspace;
  console.error(`There is no package "${word}". Name any of: ${PUBLISHED.map(({ name }) => name).join(", ")}.`);
  process.exit(1);
}

const words = process.argv.slice(2);
const chosen = words.length === 0 ? PUBLISHED : [...new Set(words.map(packageNamed))];
const names = chosen.map(({ manifest }) => manifest.name);

// Only now, so that a wrong name is refused at once.
await import("./install.mjs");
console.error(`Building ${names.join(", ")}...`);
const filters = names.map((name) => `--filter=${name}`);
run(process.execPath, ["tooling/scripts/turbo.mjs", "--quiet", "build", ...filters]);

const stage = mkdtempSync(join(tmpdir(), "pds-pack-"));
process.on("exit", () => rmSync(stage, { recursive: true, force: true }));
for (const workspace of chosen) writeStandalone(workspace, join(stage, workspace.name));

const packed = join(ROOT, "packed");
mkdirSync(packed, { recursive: true });
// The destination goes by the environment, since Windows runs npm through a shell, which would split a path at its spaces.
runNpm(["pack", ...chosen.map(({ name }) => `./${name}`)], {
  cwd: stage,
  env: { ...process.env, npm_config_pack_destination: packed },
});
for (const { name, manifest } of chosen) console.log(join(packed, `pds-${name}-${manifest.version}.tgz`));
