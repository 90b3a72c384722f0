/*
 * Node has no file locks. Each run puts its name in FILE.lock/ and then looks for others: of two that race, at least one
 * sees the other. A name is PID@PLACE@RANDOM, since containers share process ids and may share a host name.
 *
 * A run that is killed leaves its name behind. In the same place its process id shows that at once. From another
 * container or machine only its silence does, so the holder touches its name all the time.
 */

import { createHash, randomUUID } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { explainSystemError, InputError } from "@pds/input";

const ATTEMPTS = 10;

// In milliseconds.
const BEAT = 500;
const LONGEST_SILENCE = 10_000;

/** It has a thread of its own, because a write to a slow pipe blocks the main one. */
const HEARTBEAT = `
  const { workerData } = require("node:worker_threads");
  setInterval(() => require("node:fs").writeFile(workerData, ".", { flag: "r+" }, () => {}), ${BEAT});`;

export interface Lock {
  /** Throws if this run was suspended for so long that another took the lock. */
  check(): void;
}

/** The same for processes that can see each other's ids. */
function placeOfProcess(): string {
  const place = createHash("sha256").update(hostname());
  const [boot, namespace] = ["/proc/sys/kernel/random/boot_id", "/proc/self/ns/pid"];
  if (existsSync(boot) && existsSync(namespace)) place.update(readFileSync(boot)).update(readlinkSync(namespace));
  return place.digest("hex").slice(0, 16);
}

function hasEnded(name: string, ownPlace: string): boolean {
  const [pid, place] = name.split("@");
  try {
    return place === ownPlace && !process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

function touchedAt(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs;
}

/** Watches a name until it is touched, goes, or has been silent too long. `now` is by the file system's clock. */
async function isBeating(path: string, now: number): Promise<boolean> {
  const first = touchedAt(path);
  if (first === undefined) return false;
  for (let silence = Math.max(0, now - first); silence < LONGEST_SILENCE; silence += BEAT / 5) {
    await setTimeout(BEAT / 5);
    const latest = touchedAt(path);
    if (latest !== first) return latest !== undefined;
  }
  return false;
}

function withdraw(folder: string, name: string): void {
  rmSync(join(folder, name), { force: true });
  try {
    rmdirSync(folder);
  } catch {
    // Another run's name is in it.
  }
}

/** Enters a name, and returns when that was. Undefined if a run that was ending removed the folder in between. */
function enter(folder: string, name: string): number | undefined {
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, name), "");
    return touchedAt(join(folder, name));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw explainSystemError(error, folder);
  }
}

function hold(path: string, folder: string, name: string): Lock {
  process.once("exit", () => withdraw(folder, name));
  new Worker(HEARTBEAT, { eval: true, workerData: join(folder, name), execArgv: [] }).unref();
  return {
    check() {
      if (existsSync(join(folder, name))) return;
      throw new InputError(`${path}: another run took it over while this one was suspended, so it was not written`);
    },
  };
}

/** Takes the lock on a file until this process ends. */
export async function lock(path: string): Promise<Lock> {
  const folder = `${path}.lock`;
  const place = placeOfProcess();
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const own = `${process.pid}@${place}@${randomUUID()}`;
    const now = enter(folder, own);
    if (now === undefined) continue;
    const others = readdirSync(folder).filter((name) => name !== own && /^\d+@/.test(name));
    if (others.length === 0) return hold(path, folder, own);
    withdraw(folder, own);
    for (const name of others) {
      if (!hasEnded(name, place) && (await isBeating(join(folder, name), now))) {
        throw new InputError(`${path}: it is in use by another run (process ${Number.parseInt(name, 10)})`);
      }
      withdraw(folder, name);
    }
    // Two that start together both step back, for different times.
    await setTimeout(Math.random() * 50);
  }
  throw new InputError(`${path}: it is in use by other runs`);
}
