import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const LIBRARIES = ["hash", "storage", "hyperloglog", "bloom", "redis-compat-encoding", "redis"];

export const read = (path) => readFileSync(join(ROOT, path), "utf8");

/** Paths from the root, of the files under `folder` whose names match. */
export function filesIn(folder, pattern) {
  return readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => `${folder}/${name}`);
}

/** A Markdown file's code blocks in one language. */
export function codeBlocks(path, language) {
  return [...read(path).matchAll(/^```(\w*)\n(.*?)^```$/gms)]
    .filter((match) => match[1] === language)
    .map((match) => match[2]);
}

/** What an example says that it prints: the comment after each console.log. */
export function statedOutput(code) {
  return [...code.matchAll(/^console\.log\(.*\); \/\/ (.*)$/gm)].map((match) => `${match[1]}\n`).join("");
}
