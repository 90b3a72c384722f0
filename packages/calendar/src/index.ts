export { exampleLabel, formatOffset, isEarlierLabel, labelPattern, splitKeyEnd } from "./labels";
export { instantOfReading } from "./local-time";
export { checkPer, fitsWithin, PERS, type Per } from "./per";
export { type Period, Periods } from "./periods";
export { type DateRange, MAX_PERIODS, periodOfText, periodsIn } from "./range";
export { isSameZone, storedTimeZone, type TimeZone, timeZoneNamed } from "./time-zone";
export { DAY, HOUR, MINUTE } from "./units";
