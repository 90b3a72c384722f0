// Node has no file locks. Each run puts its name in FILE.lock/ and then looks for others: of two that race,
// at least one sees the other. A dead run's name is ignored, so a kill leaves nothing to clean up.

import { mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { explainSystemError, InputError } from "@pds/input";

const ATTEMPTS = 6;
const host = encodeURIComponent(hostname());

/** A run on another machine cannot be checked, so it counts as alive. */
function isAlive(name: string): boolean {
  const [pid, itsHost] = name.split("@");
  try {
    return itsHost !== host || process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Takes the lock on a file until this process ends. */
export async function lock(path: string): Promise<void> {
  const folder = `${path}.lock`;
  const own = `${process.pid}@${host}`;
  function release(): void {
    rmSync(join(folder, own), { force: true });
    try {
      rmdirSync(folder);
    } catch {
      // Another run's name is in it.
    }
  }

  let holder: string | undefined;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    try {
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, own), "");
    } catch (error) {
      // A run that was ending removed the folder in between.
      if ((error as NodeJS.ErrnoException).code === "ENOENT") continue;
      throw explainSystemError(error, folder);
    }
    const others = readdirSync(folder).filter((name) => name !== own && /^\d+@/.test(name));
    holder = others.find(isAlive);
    if (!holder) {
      for (const name of others) rmSync(join(folder, name), { force: true });
      process.once("exit", release);
      return;
    }
    // Two that start together both step back, for different times.
    release();
    await setTimeout(Math.random() * 20);
  }
  throw new InputError(`${path}: it is in use by another run (process ${holder}). If that has ended, delete ${folder}`);
}
