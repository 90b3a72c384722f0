import { fstatSync, fsyncSync, writeSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { isatty } from "node:tty";
import { explainSystemError, type Listener, quoted } from "@pds/input";
import { printable } from "./escapes";

/** Whoever read the output has gone, as `head` does. */
export class ClosedPipe extends Error {}

/** Resolves once every byte has been taken. process.stdout would hide a short write to a full disk. */
export async function write(data: string | Buffer): Promise<void> {
  const bytes = typeof data === "string" ? Buffer.from(data) : data;
  clearProgress();
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(1, bytes, at);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EPIPE" || code === "ECONNRESET") throw new ClosedPipe();
      if (code !== "EAGAIN") throw explainSystemError(error, "standard output");
      await setTimeout(1);
    }
  }
}

const WRITE_LENGTH = 2 ** 16;

/** Writes many small texts, a few thousand at a time. */
export async function writeAll(texts: Iterable<string>): Promise<void> {
  let waiting = "";
  for (const text of texts) {
    waiting += text;
    if (waiting.length < WRITE_LENGTH) continue;
    await write(waiting);
    waiting = "";
  }
  await write(waiting);
}

/** Makes sure that output sent to a file would survive a crash. */
export function syncOutput(): void {
  if (fstatSync(1).isFile()) fsyncSync(1);
}

/** What a message says in place of each argument that may hold a password. */
const masks = new Map<string, string>();

/** A URL with a user or with settings, whatever its scheme and however mistyped, or a password among keywords. */
const MAY_HOLD_PASSWORD = /(:\/|\/\/|^(redis|postgres)\w*:).*[@&;=]|:.*@|(pass\w*|pwd)=/is;

/** A message repeats an argument that was given in the wrong place, as a file or as an unknown option. */
export function maskPasswordsIn(args: readonly string[]): void {
  masks.clear();
  for (const arg of args) {
    const value = arg.replace(/^(--[\w-]+=)?(sqlite:(\/\/)?)?/i, "");
    if (MAY_HOLD_PASSWORD.test(value)) masks.set(value, `${/^\w+:\/\//.exec(value) ?? ""}...`);
  }
}

function masked(message: string): string {
  let text = message;
  for (const [secret, mask] of masks) {
    // A long value is quoted by its start alone.
    text = text.replaceAll(secret, mask).replaceAll(quoted(secret), quoted(mask));
  }
  return text;
}

/** One line on standard error. */
export function tell(message: string): void {
  clearProgress();
  process.stderr.write(`pds: ${printable(masked(message))}\n`);
}

export function warn(message: string): void {
  tell(`warning: ${message}`);
}

const PROGRESS_INTERVAL = 200;
const showsProgress = isatty(2);
let bytesRead = 0;
let shownAt = performance.now();
let isShown = false;

function advanceProgress(bytes: number): void {
  bytesRead += bytes;
  if (!showsProgress || performance.now() - shownAt < PROGRESS_INTERVAL) return;
  process.stderr.write(`\r\x1b[K${Math.round(bytesRead / 1e6)} MB read`);
  shownAt = performance.now();
  isShown = true;
}

export function clearProgress(): void {
  if (isShown) process.stderr.write("\r\x1b[K");
  isShown = false;
}

/** Hears the reader's warnings and progress. */
export const terminal: Listener = { warn, advance: advanceProgress };

/** Named figures, one a line. */
export function formatFacts(facts: Record<string, unknown>): string {
  const width = Math.max(...Object.keys(facts).map((name) => name.length));
  return Object.entries(facts)
    .map(([name, value]) => `${name.padEnd(width)}  ${value ?? "none"}\n`)
    .join("");
}
