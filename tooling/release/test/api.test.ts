// A difference here is a change to the public API. If it only adds, accept it with `npm test -w @pds/release -- -u`.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { LIBRARIES, publicEntriesOf, ROOT, read, subpathOf } from "@pds/scripts/workspaces";
import ts from "typescript";
import { expect, test } from "vitest";
import { filesIn } from "../repository";

const ENTRIES = LIBRARIES.flatMap((library) =>
  publicEntriesOf(library).map((entry) => ({
    subpath: subpathOf(library, entry),
    path: join(ROOT, library.folder, `dist/${entry}.d.ts`),
  })),
);
const program = ts.createProgram(
  ENTRIES.map(({ path }) => path),
  {
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2022,
    strict: true,
    types: [],
  },
);
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });

/** Bytes is listed as the Uint8Array that it is. A test below holds it to the narrower type. */
const print = (node) =>
  printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replace(/^declare /, "")
    .replace(/\bBytes\b/g, "Uint8Array")
    .replace(/\s+/g, " ");
const isPublic = (node) => !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier);

/** A class or interface is listed with the members that it inherits, since its base may not be exported. */
function describeExport(symbol) {
  const [node] = symbol.declarations;
  if (!ts.isClassDeclaration(node) && !ts.isInterfaceDeclaration(node)) return print(node);
  const statics = ts.isClassDeclaration(node) ? checker.getPropertiesOfType(checker.getTypeOfSymbol(symbol)) : [];
  const members = [...statics, ...checker.getPropertiesOfType(checker.getDeclaredTypeOfSymbol(symbol))].flatMap(
    ({ declarations = [] }) => declarations,
  );
  const own = [...node.members.filter(ts.isConstructorDeclaration), ...members].filter(
    (member) => isPublic(member) && !program.isSourceFileDefaultLibrary(member.getSourceFile()),
  );
  return `${ts.isClassDeclaration(node) ? "class" : "interface"} ${symbol.name} {\n${own.map((member) => `  ${print(member)}\n`).join("")}}`;
}

function exportsOf(path) {
  return checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(path)))
    .map((symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

const EXPORTS = ENTRIES.flatMap(({ path }) => exportsOf(path));
const CLASSES = EXPORTS.filter(({ flags }) => flags & ts.SymbolFlags.Class);
const namesOf = (symbols) => symbols.map(({ name }) => name);

test.each(ENTRIES)("@pds/$subpath has the listed API", async ({ subpath, path }) => {
  const listing = `${exportsOf(path).map(describeExport).join("\n")}\n`;
  await expect(listing).toMatchFileSnapshot(`../api/${subpath.replace("/", "-")}.txt`);
});

test("every export has TSDoc, and every class an example", () => {
  expect(namesOf(EXPORTS.filter((symbol) => symbol.getDocumentationComment(checker).length === 0))).toEqual([]);
  const hasExample = (symbol) => symbol.getJsDocTags(checker).some(({ name }) => name === "example");
  expect(namesOf(CLASSES.filter((symbol) => !hasExample(symbol)))).toEqual([]);
});

test("every type that the listings name is defined in one", () => {
  const withoutStrings = EXPORTS.map(describeExport)
    .join("\n")
    .replace(/"[^"]*"/g, "");
  const globals = checker.getSymbolsInScope(program.getSourceFile(ENTRIES[0].path), ts.SymbolFlags.Type);
  const typeParameters = CLASSES.flatMap((symbol) => checker.getDeclaredTypeOfSymbol(symbol).typeParameters ?? []);
  const defined = namesOf([
    ...typeParameters.map(({ symbol }) => symbol),
    ...EXPORTS,
    ...globals.filter(({ declarations }) => program.isSourceFileDefaultLibrary(declarations[0].getSourceFile())),
  ]);
  expect([...new Set(withoutStrings.match(/\b[A-Z]\w+/g))].filter((name) => !defined.includes(name))).toEqual([]);
});

test("the published types hide what is internal", () => {
  const declarations = LIBRARIES.flatMap(({ folder }) => filesIn(`${folder}/dist`, /\.d\.c?ts$/));
  expect(declarations.filter((path) => read(path).includes("@internal"))).toEqual([]);
});

test("every toBytes() gives bytes that Response and Web Crypto take", () => {
  const returned = CLASSES.flatMap((symbol) => checker.getDeclaredTypeOfSymbol(symbol).getProperty("toBytes") ?? [])
    .map((method) => checker.getTypeOfSymbol(method).getCallSignatures()[0].getReturnType())
    .map((type) => checker.typeToString(type));
  expect(new Set(returned)).toEqual(new Set(["Uint8Array<ArrayBuffer>"]));
});

test("a Hasher passes between builds and copies of its type, and cannot be written by hand", () => {
  const path = join(ROOT, "packages/hash/dist/user.mts");
  const code = `import { type Hasher, murmur64a } from "./index.js";
    import * as commonJs from "./index.cjs";
    export const fromCommonJs: Hasher = commonJs.murmur3();
    export const toCommonJs: commonJs.Hasher = murmur64a();
    const members = { algorithm: "murmur64a", seed: 0n, hash: () => 0n, toJSON: murmur64a().toJSON } as const;
    // @ts-expect-error
    export const literal: Hasher = members;
    // @ts-expect-error
    export const marked: Hasher = { ...members, onlyPdsMakesHashers: undefined };
    // @ts-expect-error
    export const spread: Hasher = { ...murmur64a(), hash: () => 0n };`;
  const options = { ...program.getCompilerOptions(), lib: ["lib.es2022.d.ts"] };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => (name === path ? code : ts.sys.readFile(name));
  const user = ts.createProgram([path], options, host);
  const errors = user.getSemanticDiagnostics(user.getSourceFile(path));
  expect(ts.formatDiagnostics(errors, host)).toBe("");
});

test("the pds command has the listed arguments and flags", async () => {
  const help = (command) =>
    execFileSync(process.execPath, [join(ROOT, "apps/cli/bin/pds.js"), command, "--help"], { encoding: "utf8" });
  const listing = [
    "count",
    "dedup",
    "build",
    "has",
    "top",
    "quantiles",
    "import",
    "ls",
    "query",
    "visitors",
    "serve",
    "merge",
    "inspect",
    "plan",
  ].flatMap((command) => help(command).match(/^Usage: .*|^ {2}--\S+( <\S+>)?/gm));
  await expect(`${listing.join("\n")}\n`).toMatchFileSnapshot("../api/cli.txt");
});
