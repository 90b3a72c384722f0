import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { LIBRARIES, PUBLISHED, ROOT, read } from "@pds/scripts/workspaces";
import { describeLive, redisCli, startRedis } from "@pds/testing/redis";
import { scratchFiles } from "@pds/testing/scratch";
import ts from "typescript";
import { afterAll, beforeAll, expect, test } from "vitest";
import { codeBlocks, filesIn, needsRedis, statedOutput } from "../repository";

const READMES = PUBLISHED.map(({ folder }) => `${folder}/README.md`);
const PAGES = ["README.md", "README.zh-CN.md", "CONTRIBUTING.md", ...READMES, ...filesIn("docs", /\.md$/)];
const SOURCES = LIBRARIES.flatMap(({ folder }) => filesIn(`${folder}/src`, /\.ts$/));

/** A page as it is, or a source file with its TSDoc's margin taken off. */
const markdownOf = (path) => (path.endsWith(".md") ? read(path) : read(path).replace(/^ \* ?/gm, ""));

// The examples go inside the checkout, where their imports resolve. Blocks marked js are run; those marked ts only type-checked.
const folder = join(ROOT, "tooling/release/node_modules/.examples");
const examples = [...PAGES, ...SOURCES].flatMap((page) =>
  ["js", "ts"].flatMap((language) =>
    codeBlocks(markdownOf(page), language).map((code, i) => ({
      name: `${page} ${language} ${i + 1}`,
      language,
      code,
      path: join(folder, `${page.replace(/\W/g, "-")}-${language}${i}`),
    })),
  ),
);
const scratch = scratchFiles();

beforeAll(() => {
  mkdirSync(folder, { recursive: true });
  for (const { path, code } of examples)
    for (const extension of [".mjs", ".mts"]) writeFileSync(path + extension, code);
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

function expectStatedOutput({ path, code }, env = {}) {
  const cwd = scratch();
  mkdirSync(cwd);
  const output = execFileSync(process.execPath, [`${path}.mjs`], {
    cwd,
    env: { ...process.env, ...env, FORCE_COLOR: "0" },
    encoding: "utf8",
    timeout: 60_000,
  });
  expect(output).toBe(statedOutput(code));
}

const runnable = examples.filter(({ language }) => language === "js");

test.each(runnable.filter(({ code }) => !needsRedis(code)))("$name prints what it says", (example) =>
  expectStatedOutput(example),
);

describeLive("examples that use Redis", () => {
  let server;
  beforeAll(async () => {
    server = await startRedis();
  });
  afterAll(() => server.stop());
  test.each(runnable.filter(({ code }) => needsRedis(code)))("$name prints what it says", (example) => {
    redisCli(server, "FLUSHALL");
    expectStatedOutput(example, { REDIS_URL: `redis://${server.host}:${server.port}` });
  });
});

test("every example type-checks", () => {
  const options = {
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2022,
    skipLibCheck: true,
    noEmit: true,
    types: ["node"],
    typeRoots: [join(ROOT, "node_modules/@types")],
  };
  const program = ts.createProgram(
    examples.map(({ path }) => `${path}.mts`),
    options,
  );
  expect(examples.length).toBeGreaterThan(15);
  expect(
    ts
      .getPreEmitDiagnostics(program)
      .map(({ file, messageText }) => `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`),
  ).toEqual([]);
});

function linksIn(page) {
  return [...read(page).matchAll(/\]\(([^)#:]+)(?:#[^)]*)?\)/g)].map(([, target]) => join(dirname(page), target));
}

test("every relative link leads somewhere", () => {
  expect(PAGES.flatMap(linksIn).filter((link) => !existsSync(join(ROOT, link)))).toEqual([]);
});

/** The ids that GitHub gives a page's headings. */
function anchorsOf(page) {
  const prose = read(page).replace(/^```.*?^```$/gms, "");
  const headings = [...prose.matchAll(/^#+ (.*)$/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
}

test("every link to a heading finds it", () => {
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\(([^)#:]*)#([^)]+)\)/g)].map(([, target, anchor]) => ({
      from: page,
      to: target ? join(dirname(page), target) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(50);
  expect(links.filter(({ to, anchor }) => !anchorsOf(to).includes(anchor))).toEqual([]);
});

test("a package's README links to no file that its tarball lacks", () => {
  expect(READMES.flatMap(linksIn).filter((link) => !link.endsWith("/CHANGELOG.md"))).toEqual([]);
});
