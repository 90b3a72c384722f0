import { createHash } from "node:crypto";
import type { Overseer } from "@pds/analytics/internal";
import { DAY } from "@pds/calendar";
import { batchesOf, corrupt, decodeStored, fromUtf8, pdsError, settle, toUtf8 } from "@pds/core";
import type { Days, Trace } from "./traces";

export type Intake = Parameters<Overseer["begin"]>[0][number];

const VERSION = 1;
const KEYS_AT_ONCE = 1000;

function isNumbers(value: unknown): value is number[] {
  return Array.isArray(value) && value.every(Number.isSafeInteger);
}

function isMarks(value: unknown): boolean {
  return Array.isArray(value) && value.every((mark) => isNumbers(mark) && mark.length === 5);
}

function isTrace(value: Partial<Trace> | null): boolean {
  const { origin, edges, limit, sample, repeated } = value ?? {};
  return typeof origin === "string" && isMarks(edges) && isNumbers([limit]) && isMarks(sample) && isNumbers(repeated);
}

function decodeTraces(key: string, value: Uint8Array | undefined): Trace[] {
  if (!value) return [];
  return decodeStored(key, () => {
    const parsed = settle(() => JSON.parse(fromUtf8(value)));
    const { version, traces } = (parsed.status === "fulfilled" && parsed.value) || {};
    if (version > VERSION) throw pdsError("PDS_UNSUPPORTED_VERSION", `It has version ${version}. Upgrade pds.`);
    if (version === VERSION && Array.isArray(traces) && traces.every(isTrace)) return traces;
    throw corrupt("It is not a day's traces of imported rows.");
  });
}

/** One counter's traces under one --source. Their keys look like cursors', so the counter skips and deletes them alike. */
export class TraceStore {
  private readonly intake: Intake;
  private readonly label: string;

  constructor(intake: Intake, label: string) {
    this.intake = intake;
    this.label = label;
  }

  /** A replica may answer, so only what `change` has seen is sure to be the latest. */
  async read(days: Iterable<number>): Promise<Days> {
    const found = new Map<number, Trace[]>();
    for (const batch of batchesOf(days, KEYS_AT_ONCE)) {
      const keys = batch.map((day) => this.keyOf(day));
      const values = await this.intake.archive.store.read(keys);
      for (const [i, day] of batch.entries()) found.set(day, decodeTraces(keys[i], values[i]));
    }
    return found;
  }

  /** Changes each day atomically, and returns what each held just before. */
  async change(days: Iterable<number>, changed: (traces: Trace[], day: number) => readonly Trace[]): Promise<Days> {
    const before = new Map<number, Trace[]>();
    for (const batch of batchesOf(days, KEYS_AT_ONCE)) {
      const changes = batch.map((day) => {
        const key = this.keyOf(day);
        const apply = (current: Uint8Array | undefined): Uint8Array => {
          const traces = decodeTraces(key, current);
          before.set(day, traces);
          return toUtf8(JSON.stringify({ version: VERSION, traces: changed(traces, day) }));
        };
        return { key, apply, ttl: this.ttlOf(day) };
      });
      for (const outcome of await this.intake.archive.store.update(changes)) {
        if (outcome.status === "rejected") throw outcome.reason;
      }
    }
    return before;
  }

  /** Until all the day's rows would be dropped as too old. */
  private ttlOf(day: number): number | undefined {
    const { periods, retention, now } = this.intake.parts;
    if (retention.isEndless) return undefined;
    return Math.max(0, periods.at((day + 1) * DAY - 1).end - now()) + retention.milliseconds;
  }

  private keyOf(day: number): string {
    const id = createHash("sha256").update(`traces\n${day}\n${this.label}`).digest().readBigUInt64BE();
    return this.intake.archive.keys.cursorOf(id, 0);
  }
}
