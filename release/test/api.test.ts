// A difference here is a change to the public API. If it only adds, accept it with `npm test -w release -- -u`.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { LIBRARIES, ROOT } from "../repository";

const entryOf = (name) => join(ROOT, `packages/${name}/dist/index.d.ts`);
const program = ts.createProgram(LIBRARIES.map(entryOf), {
  module: ts.ModuleKind.NodeNext,
  target: ts.ScriptTarget.ES2022,
  strict: true,
  types: [],
});
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });

const print = (node) =>
  printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replace(/^declare /, "")
    .replace(/\s+/g, " ");
const isPublic = (node) =>
  !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier) &&
  !ts.getJSDocTags(node).some(({ tagName }) => tagName.text === "internal");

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

test.each(LIBRARIES)("@pds/%s has the listed API, with TSDoc on every export", async (name) => {
  const exported = checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entryOf(name))))
    .map((symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  expect(
    exported.filter((symbol) => symbol.getDocumentationComment(checker).length === 0).map((symbol) => symbol.name),
  ).toEqual([]);
  await expect(`${exported.map(describeExport).join("\n")}\n`).toMatchFileSnapshot(`../api/${name}.txt`);
});

test("the pds command has the listed arguments and flags", async () => {
  const help = (command) =>
    execFileSync(process.execPath, [join(ROOT, "apps/cli/bin/pds.js"), command, "--help"], { encoding: "utf8" });
  const listing = ["count", "dedup", "merge", "inspect", "plan"].flatMap((command) =>
    help(command).match(/^Usage: .*|^ {2}--\S+( <\S+>)?/gm),
  );
  await expect(`${listing.join("\n")}\n`).toMatchFileSnapshot("../api/cli.txt");
});
