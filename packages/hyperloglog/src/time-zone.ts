import { checkString, describe } from "@pds/checks";

export interface TimeZone {
  /** The name as it goes into store keys. */
  readonly name: string;
  /** Local time minus UTC at an instant, in milliseconds. */
  offsetAt(time: number): number;
}

const UTC_NAMES = /^(etc\/)?(utc|uct|gmt([+-]?0)?|zulu|universal|greenwich)$/i;

function offsetFormat(timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch {
    throw new RangeError(`timeZone must be an IANA name such as "Asia/Shanghai", got ${describe(timeZone)}.`);
  }
}

export function timeZoneNamed(given: string): TimeZone {
  if (UTC_NAMES.test(checkString("timeZone", given))) return { name: "UTC", offsetAt: () => 0 };
  const format = offsetFormat(given);
  const resolved = format.resolvedOptions().timeZone;
  return {
    // Only the case is corrected: runtimes disagree on which of Asia/Kolkata and Asia/Calcutta is the real name.
    name: resolved.toLowerCase() === given.toLowerCase() ? resolved : given,
    offsetAt(time) {
      const [, sign, hours = 0, minutes = 0, seconds = 0] =
        /GMT(\D)(\d\d):(\d\d)(?::(\d\d))?/.exec(format.format(time)) ?? [];
      return (sign === "+" ? 1000 : -1000) * (+hours * 3600 + +minutes * 60 + +seconds);
    },
  };
}

/** The nearest instant to `from`, towards `to`, at which `isPast` holds. It must hold at `to` and not at `from`. */
export function firstInstant(from: number, to: number, isPast: (time: number) => boolean): number {
  let [before, after] = [from, to];
  while (Math.abs(after - before) > 1) {
    const middle = Math.floor((before + after) / 2);
    if (isPast(middle)) after = middle;
    else before = middle;
  }
  return after;
}
