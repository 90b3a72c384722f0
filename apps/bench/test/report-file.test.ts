import { linkSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchFiles } from "@pds/testing/scratch";
import { expect, test } from "vitest";
import { DEFAULT_REPORT, reportFile } from "../src/compare/report-file";
import { page } from "../src/report/page";

const file = scratchFiles();
const START = '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta name="viewport" content="">\n';

test.each([
  ["no file", undefined],
  ["an empty file", ""],
  ["an earlier report", page("pds", [])],
])("the report takes the place of %s", async (_, contents) => {
  const path = file(contents);
  await (await reportFile(path)).write("new");
  expect(readFileSync(path, "utf8")).toBe("new");
});

test.each([
  ["lines", "a\nb\n"],
  ["someone's own page", `${START}<title>Home</title>`],
])("a file of %s is kept, also behind a link or made during the run", async (_, contents) => {
  const [path, link, late] = [file(contents), file(), file()];
  symlinkSync(path, link);
  for (const target of [path, link]) await expect(reportFile(target)).rejects.toThrow("would overwrite it");
  const report = await reportFile(late);
  writeFileSync(late, contents);
  await expect(report.write("new")).rejects.toThrow("would overwrite it");
  expect([readFileSync(path, "utf8"), readFileSync(late, "utf8")]).toEqual([contents, contents]);
});

test("the input is kept under any name, even if it is a report", async () => {
  const [input, link] = [file(page("pds", [])), file()];
  linkSync(input, link);
  for (const target of [input, link]) await expect(reportFile(target, input)).rejects.toThrow("would overwrite it");
});

test.each([
  [dirname(file()), "it is a directory"],
  [join(file(), "report.html"), "no such file or directory"],
  ["-", "put the - first"],
])("%s is refused at once", async (target, message) => {
  await expect(reportFile(target)).rejects.toThrow(message);
});

test("git ignores the default report", () => {
  const ignored = readFileSync(new URL("../../../.gitignore", import.meta.url), "utf8").split(/\r?\n/);
  expect(ignored).toContain(`${dirname(DEFAULT_REPORT)}/`);
});
