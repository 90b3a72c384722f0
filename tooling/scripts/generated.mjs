// The parts of committed files that follow from the manifests. generate.mjs writes them, and a test holds them current.
import { LIBRARIES, outsideDependenciesOf, PUBLISHED, publicEntriesOf, ROWS, read, subpathOf } from "./workspaces.mjs";

function exportOf(path) {
  return {
    import: { types: `${path}.d.ts`, default: `${path}.js` },
    require: { types: `${path}.d.cts`, default: `${path}.cjs` },
  };
}

/** Installed from git, the root stands in for every published package. */
function rootManifest() {
  const subpaths = LIBRARIES.flatMap((library) =>
    publicEntriesOf(library).map((entry) => [
      `./${subpathOf(library, entry)}`,
      exportOf(`./dist/${library.name}/${entry}`),
    ]),
  );
  const command = PUBLISHED.find(({ name }) => name === "cli").manifest;
  const manifest = {
    ...JSON.parse(read("package.json")),
    version: command.version,
    exports: { ".": exportOf("./dist/index"), ...Object.fromEntries(subpaths), "./package.json": "./package.json" },
    dependencies: outsideDependenciesOf(PUBLISHED),
    // The command loads these drivers itself. The libraries are handed theirs.
    peerDependencies: command.peerDependencies,
    peerDependenciesMeta: command.peerDependenciesMeta,
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

const TABLE = /(?<=<!-- packages: generated -->\n).*?(?=<!-- end -->)/s;

/** The structures come first, since a reader starts from one of them, and of those the two that most come for. */
function readingOrder({ name, manifest }) {
  if (name === "hyperloglog") return -3;
  if (name === "bloom") return -2;
  return manifest.pds.row === "structures" ? -1 : ROWS.indexOf(manifest.pds.row);
}

function withPackageTable(path, headings, language) {
  const rows = PUBLISHED.toSorted((a, b) => readingOrder(a) - readingOrder(b)).map(({ folder, manifest }) => [
    `[\`${manifest.name}\`](${folder}/README.md)`,
    manifest.pds.purpose[language],
  ]);
  const table = [headings, headings.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |\n`).join("");
  const text = read(path);
  if (!TABLE.test(text)) throw new Error(`${path} has lost the comments around its table of packages.`);
  return text.replace(TABLE, () => `\n${table}\n`);
}

/** Each file's path, and the text that it should have. */
export function generatedFiles() {
  return {
    "package.json": rootManifest(),
    "README.md": withPackageTable("README.md", ["package", "for"], "en"),
    "README.zh-CN.md": withPackageTable("README.zh-CN.md", ["包", "用途"], "zh"),
  };
}
