import { HOUR, instantOfReading, MINUTE, type TimeZone } from "@pds/calendar";

export const UTC_NAME = /^(z|ut|utc|uct|gmt)$/i;

/** The hours ahead of UTC that an abbreviation may mean, the likeliest first. */
const ABBREVIATIONS: Record<string, readonly number[]> = {
  ACDT: [10.5],
  ACST: [9.5],
  ADT: [-3],
  AEDT: [11],
  AEST: [10],
  AKDT: [-8],
  AKST: [-9],
  AST: [-4, 3],
  AWST: [8],
  BRT: [-3],
  BST: [1, 6],
  CAT: [2],
  CDT: [-5, -4],
  CEST: [2],
  CET: [1],
  CST: [-6, 8, -5],
  EAT: [3],
  EDT: [-4],
  EEST: [3],
  EET: [2],
  EST: [-5],
  HKT: [8],
  HST: [-10],
  ICT: [7],
  IDT: [3],
  IST: [5.5, 1, 2],
  JST: [9],
  KST: [9],
  MDT: [-6],
  MSK: [3],
  MST: [-7],
  NZDT: [13],
  NZST: [12],
  PDT: [-7],
  PKT: [5],
  PST: [-8, 8],
  SAST: [2],
  SGT: [8],
  WAT: [1],
  WEST: [1],
  WET: [0],
  WIB: [7],
};

/** What an abbreviation means, in milliseconds: the user's own zone if it can be that. Undefined if it is unknown. */
export function offsetOfAbbreviation(name: string, ownOffset: number): number | undefined {
  const offsets = ABBREVIATIONS[name.toUpperCase()]?.map((hours) => hours * HOUR);
  return offsets?.includes(ownOffset) ? ownOffset : offsets?.[0];
}

const QUARTER_HOUR = 15 * MINUTE;
const MOST_REMEMBERED = 100_000;

/** Turns what a zone's clocks show into instants. They change only on a quarter of an hour, so one answer serves a whole one. */
export class LocalClock {
  private readonly zone: TimeZone;
  private readonly offsets = new Map<number, number>();

  constructor(zone: TimeZone) {
    this.zone = zone;
  }

  offsetOf(reading: number): number {
    const { offsets } = this;
    const slot = Math.floor(reading / QUARTER_HOUR);
    let offset = offsets.get(slot);
    if (offset === undefined) {
      offset = reading - instantOfReading(this.zone, reading);
      if (offsets.size >= MOST_REMEMBERED) offsets.clear();
      offsets.set(slot, offset);
    }
    return offset;
  }
}
