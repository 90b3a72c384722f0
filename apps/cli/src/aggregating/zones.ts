import { formatOffset, type TimeZone, timeZoneNamed } from "@pds/calendar";
import { UsageError, UTC_NAME } from "@pds/input";

/** The zone that an option names. Three letters may not mean what people do by them: EST has no summer time. */
export function zoneFromOption(name: string, warn: (message: string) => void, option = "--time-zone"): TimeZone {
  let zone: TimeZone;
  try {
    zone = timeZoneNamed(name);
  } catch (error) {
    throw new UsageError((error as Error).message.replace("timeZone", option));
  }
  if (/^[a-z]{3}$/i.test(name) && !UTC_NAME.test(name)) {
    const { timeZone } = new Intl.DateTimeFormat("en-US", { timeZone: name }).resolvedOptions();
    const taken = `${timeZone}, now UTC${formatOffset(zone.offsetAt(Date.now()))}`;
    warn(`${option} ${name} was taken as ${taken}. An IANA name such as Europe/London leaves no doubt`);
  }
  return zone;
}
