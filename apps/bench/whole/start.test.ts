import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { scratchFiles } from "@pds/testing/scratch";
import { expect, test } from "vitest";

const file = scratchFiles();

test("npm start builds itself, with the other hasher and the report's calculator", () => {
  const report = file();
  const args = ["--capacity", "2k", "--hash", "xxhash64", "--report", report];
  const cwd = new URL("../../..", import.meta.url);
  const output = execFileSync("npm", ["start", "--workspaces=false", "--", ...args], { cwd, encoding: "utf8" });
  expect(output).toMatch(/^2,000 +exact Set .* 2,000 +none/m);
  expect(readFileSync(report, "utf8")).toContain('<script type="module">');
});
