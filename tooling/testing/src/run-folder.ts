// A global setup for vitest: a folder that lasts for the run, so that test files can share what is in it.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export default function provideRunFolder(project) {
  // Inside the checkout, where a bundle's imports from the registry resolve.
  const cache = fileURLToPath(new URL("../../../node_modules/.cache/pds-tests", import.meta.url));
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, "run-"));
  project.provide("runFolder", folder);
  return () => rmSync(folder, { recursive: true, force: true });
}
