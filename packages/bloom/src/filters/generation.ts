/*
 * One step of a sliding window. It takes items for a quarter of the window from its start, and is dropped a whole
 * window after that. So an item lasts between 1 and 1.25 windows.
 *
 *   start          + window / 4                        + 1.25 x window
 *     |--- takes items ---|--------- only answers ---------|  dropped
 */
import { type FieldReader, float64, type Payload, parseDuration, varint } from "@pds/core";
import { checkErrorRate, isErrorRate } from "../bits/plan";
import { Chain } from "./chain";

export interface Settings {
  readonly window: number;
  readonly errorRate: number;
}

/** A generation keeps the settings it began with, so that stored histories outlive a change of them. */
export interface Span extends Settings {
  readonly start: number;
}

export interface Generation extends Span {
  readonly chain: Chain;
}

/** How long a generation lives, in windows. */
export const LIFETIME = 1.25;

/** How many are alive at once when each starts after the one before has closed. */
export const ALIVE = 5;

export function checkSettings({ window, errorRate }: { window: unknown; errorRate?: unknown }): Settings {
  return { window: parseDuration("window", window), errorRate: checkErrorRate(errorRate) };
}

export function sameSettings(a: Settings, b: Settings): boolean {
  return a.window === b.window && a.errorRate === b.errorRate;
}

/** One generation's share of the error rate. */
export function rateOfOne({ window, errorRate }: Settings): number {
  return window === Infinity ? errorRate : errorRate / ALIVE;
}

/** When it is dropped. */
export function endOf({ start, window }: Span): number {
  return start + LIFETIME * window;
}

/**
 * The one that takes items now, among generations in order of start. After the clock steps back, that may start a little
 * later. One far ahead came from a wrong clock and would keep items too long, so it is used only to bound the list.
 */
export function openAmong<T extends Span>(list: readonly T[], settings: Settings, now: number): T | undefined {
  const quarter = settings.window / 4;
  for (const generation of list) {
    if (now >= generation.start + quarter || !sameSettings(generation, settings)) continue;
    return generation.start - quarter < now || list.length >= 2 * ALIVE ? generation : undefined;
  }
  return undefined;
}

export function encodeSettings({ window, errorRate }: Settings): Payload {
  return [varint(window === Infinity ? 0 : window), float64(errorRate)];
}

export function decodeSettings(reader: FieldReader): Settings {
  const settings = { window: reader.varint() || Infinity, errorRate: reader.float64() };
  reader.expect(isErrorRate(settings.errorRate), "errorRate");
  return settings;
}

/** The header is a start and two flags in one varint: 4 x its size, plus 2 if it is negative, plus 1 if settings follow. */
export function encodeGeneration(generation: Generation, usual: Settings): Payload {
  const { start, chain } = generation;
  const hasOwnSettings = !sameSettings(generation, usual);
  const header = varint(4 * Math.abs(start) + (start < 0 ? 2 : 0) + (hasOwnSettings ? 1 : 0));
  return [header, ...(hasOwnSettings ? encodeSettings(generation) : []), ...chain.encode()];
}

export function decodeSpan(reader: FieldReader, usual: Settings): Span {
  const header = reader.varint();
  const size = Math.floor(header / 4);
  const start = header % 4 >= 2 ? -size : size;
  const { window, errorRate } = header % 2 === 1 ? decodeSettings(reader) : usual;
  return { window, errorRate, start };
}

export function decodeGeneration(reader: FieldReader, usual: Settings): Generation {
  const span = decodeSpan(reader, usual);
  return { ...span, chain: Chain.decode(reader, rateOfOne(span)) };
}
