// For the other @pds packages only: these names may change in any release.
export { type Period, Periods } from "./periods";
export { type TimeZone, timeZoneNamed } from "./time-zone";
