import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";
import { afterAll, beforeAll, expect, test } from "vitest";
import { describeLive, redisCli, startRedis } from "../../testing/redis";
import { scratchFiles } from "../../testing/scratch";
import { codeBlocks, filesIn, LIBRARIES, ROOT, read, statedOutput } from "../repository";

const PAGES = [
  "README.md",
  "README.zh-CN.md",
  "CONTRIBUTING.md",
  "apps/cli/README.md",
  ...LIBRARIES.map((name) => `packages/${name}/README.md`),
  ...filesIn("docs", /\.md$/),
];

// The examples go inside the checkout, where their imports resolve. Blocks marked js are run; those marked ts only type-checked.
const folder = join(ROOT, "release/node_modules/.examples");
const examples = PAGES.flatMap((page) =>
  ["js", "ts"].flatMap((language) =>
    codeBlocks(page, language).map((code, i) => ({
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
const needsRedis = ({ code }) => code.includes("REDIS_URL");

test.each(runnable.filter((example) => !needsRedis(example)))("$name prints what it says", (example) =>
  expectStatedOutput(example),
);

describeLive("examples that use Redis", () => {
  let server;
  beforeAll(async () => {
    server = await startRedis();
  });
  afterAll(() => server.stop());
  test.each(runnable.filter(needsRedis))("$name prints what it says", (example) => {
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

test("every relative link leads somewhere", () => {
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\(([^)#:]+)(?:#[^)]*)?\)/g)].map(([, target]) => join(dirname(page), target)),
  );
  expect(links.filter((link) => !existsSync(join(ROOT, link)))).toEqual([]);
});
