import { DAY, HOUR } from "@pds/testing/clock";
import { expect, test } from "vitest";
import { instantOfReading, isEarlierLabel, Periods, periodOfText, periodsIn, timeZoneNamed } from "../src";

const NOW = Date.parse("2026-10-08T20:00Z");

function labels({ per = "day", timeZone = "UTC" }, range) {
  return periodsIn(range, new Periods(per, timeZoneNamed(timeZone)), NOW).map(({ label }) => label);
}

const CLOCK_CHANGES = [
  ["America/New_York", "2026-03-08"],
  ["America/New_York", "2026-11-01"],
  ["America/Havana", "2026-11-01"],
  ["America/Sao_Paulo", "2018-11-04"],
  ["America/St_Johns", "2010-11-07"],
  ["Antarctica/Casey", "2010-03-05"],
  ["Australia/Lord_Howe", "2026-04-05"],
  ["Australia/Lord_Howe", "2026-10-04"],
  ["Pacific/Apia", "2011-12-30"],
  ["Pacific/Chatham", "2026-04-05"],
  ["Asia/Kathmandu", "2026-03-01"],
];

test.each(CLOCK_CHANGES)("periods in %s around %s agree with Intl", (timeZone, date) => {
  const format = new Intl.DateTimeFormat("sv", {
    timeZone,
    year: "numeric",
    month: "2-digit",
    day: "2-digit",
    hour: "2-digit",
    timeZoneName: "longOffset",
  });
  const hourOf = (time) => {
    const part = Object.fromEntries(format.formatToParts(time).map(({ type, value }) => [type, value]));
    return `${part.year}-${part.month}-${part.day}T${part.hour}${part.timeZoneName.slice(3).replace("−", "-")}`;
  };
  // Out of order, and on both sides of every quarter of an hour.
  const times = Array.from(
    { length: 800 },
    (_, i) => Date.parse(date) - 2 * DAY + ((i * 7) % 400) * (HOUR / 4) - (i < 400 ? 1 : 0),
  );
  const minutes = new Periods("minute", timeZoneNamed(timeZone));
  const hours = times.map(hourOf);
  const wrongMinutes = times.filter((time, i) => {
    const { label, start, end } = minutes.at(time);
    const isNamedRightly = label.slice(0, 13) + label.slice(16) === hours[i] && Date.parse(label) === start;
    return !isNamedRightly || end - start !== 60_000 || periodOfText("at", label, minutes).start !== start;
  });
  expect(wrongMinutes).toEqual([]);
  const hoursInOrder = times.toSorted((a, b) => a - b).map(hourOf);
  for (const [per, length] of [
    ["hour", 19],
    ["day", 10],
    ["month", 7],
  ]) {
    const periods = new Periods(per, timeZoneNamed(timeZone));
    expect(times.map((time) => periods.at(time).label)).toEqual(hours.map((hour) => hour.slice(0, length)));
    const expected = [...new Set(hoursInOrder.map((hour) => hour.slice(0, length)))];
    expect(labels({ timeZone, per }, { from: Math.min(...times), to: Math.max(...times) })).toEqual(expected);
    for (const label of expected) {
      expect(labels({ timeZone, per }, { from: label, to: label })).toEqual([label]);
      expect(periodOfText("at", label, periods).label).toBe(label);
    }
  }
});

test.each([
  ["Australia/Lord_Howe", "2026-10-04T02+11:00", "2026-10-04T02:30+11:00", 30],
  ["Australia/Lord_Howe", "2026-04-05T01+10:30", "2026-04-05T01:30+10:30", 30],
  ["Pacific/Chatham", "2026-09-27T02+12:45", "2026-09-27T02:00+12:45", 45],
])("in %s, the short hour %s covers all its minutes", (timeZone, hour, firstMinute, count) => {
  const minutes = labels({ per: "minute", timeZone }, { from: hour, to: hour });
  expect([minutes[0], minutes.length]).toEqual([firstMinute, count]);
});

test("a day has 23 or 25 hours when the clocks change", () => {
  const hoursOf = (day) => labels({ per: "hour", timeZone: "Europe/Berlin" }, { from: day, to: day });
  expect(hoursOf("2026-03-29")).toHaveLength(23);
  const long = hoursOf("2026-10-25");
  expect([long.length, long[2], long[3]]).toEqual([25, "2026-10-25T02+02:00", "2026-10-25T02+01:00"]);
});

test("where the clocks go back across midnight, each day still has its own hours and no others", () => {
  const hoursOf = (day) => labels({ per: "hour", timeZone: "America/St_Johns" }, { from: day, to: day });
  expect(hoursOf("2010-11-06").slice(-2)).toEqual(["2010-11-06T23-02:30", "2010-11-06T23-03:30"]);
  expect(hoursOf("2010-11-07").slice(0, 2)).toEqual(["2010-11-07T00-02:30", "2010-11-07T00-03:30"]);
});

test("a range may name months, days or hours whatever the period", () => {
  expect(labels({}, { from: "2028-02", to: "2028-02" })).toHaveLength(29);
  expect(labels({ per: "month" }, { from: "2026-12-31", to: "2027-01-01T00" })).toEqual(["2026-12", "2027-01"]);
  expect(labels({ per: "hour" }, { from: "2026-10-08T13+08:00", to: "2026-10-08T05" })).toEqual([
    "2026-10-08T05+00:00",
  ]);
});

test.each([
  [{ from: "2026-10-09", to: "2026-10-08" }, /after/],
  [{ from: "2026-02-30" }, /real date/],
  [{ from: "2026-13-01" }, /real date/],
  [{ from: "10/08/2026" }, /real date/],
  [{ from: new Date("never") }, /valid Date/],
  [{ from: "0001-01-02", to: "9999-12-30" }, /too long/],
  [{ from: "2025-W53" }, /real date/],
  [{ from: "2026-W00" }, /real date/],
  [{ from: "2026-10-08T13:60" }, /real date/],
  [{ from: "2026-10-08T13:05+05:99" }, /real date/],
  [{ last: "1h", to: "2026-10-08" }, /not both/],
  [{ last: "15 minutes" }, /last must be/],
  [{ last: Infinity }, /too long/],
  [{ since: "2026-10-08" }, /since/],
  ["2026-10-08", /object/],
])("the range %j is refused", (range, message) => {
  expect(() => labels({}, range)).toThrow(message);
});

test("a missing end is today in the zone, and an end may be a Date", () => {
  expect(labels({ timeZone: "Asia/Shanghai" }, {})).toEqual(["2026-10-09"]);
  expect(labels({}, { from: new Date(NOW - DAY) })).toEqual(["2026-10-07", "2026-10-08"]);
});

test.each([
  ["an ordinary reading", "2026-07-01T12:00", "2026-07-01T16:00"],
  ["a repeated reading, at its first occurrence", "2026-11-01T01:30", "2026-11-01T05:30"],
  ["a reading just after the clocks went back", "2026-11-01T02:00", "2026-11-01T07:00"],
  ["a skipped reading, as if the clocks had not changed", "2026-03-08T02:30", "2026-03-08T07:30"],
])("New York's clocks show %s", (_, reading, instant) => {
  expect(instantOfReading(timeZoneNamed("America/New_York"), Date.parse(`${reading}Z`))).toBe(
    Date.parse(`${instant}Z`),
  );
});

test("zones are named as they go into keys, and unknown zones and periods are refused", () => {
  expect(["Etc/UTC", "gmt", "asia/shanghai"].map((name) => timeZoneNamed(name).name)).toEqual([
    "UTC",
    "UTC",
    "Asia/Shanghai",
  ]);
  expect(() => timeZoneNamed("Mars/Base")).toThrow(/IANA/);
  expect(() => labels({ per: "year" }, {})).toThrow(RangeError);
});

test.each([
  ...["Asia/Kolkata", "Europe/Kyiv", "America/Argentina/Buenos_Aires", "Asia/Ho_Chi_Minh", "US/Eastern", "NZ-CHAT"],
  ...["PRC", "EST5EDT", "Australia/NSW", "Mexico/BajaNorte", "America/Knox_IN", "America/Port-au-Prince", "Etc/GMT+8"],
])("%s has that name in any case", (name) => {
  const spellings = [name, name.toLowerCase(), name.toUpperCase()];
  expect(spellings.map((spelling) => timeZoneNamed(spelling).name)).toEqual([name, name, name]);
});

test.each([
  ["+08:00", "+08:00", 480],
  ["+0530", "+05:30", 330],
  ["-03", "-03:00", -180],
  ["-00:00", "+00:00", 0],
])("the offset %s is a zone on every runtime", (given, name, minutes) => {
  const zone = timeZoneNamed(given);
  expect([zone.name, zone.offsetAt(0) / 60_000, [zone.name, ...zone.otherNames].includes(given)]).toEqual([
    name,
    minutes,
    true,
  ]);
});

test.each(["+24:00", "+08:60", "+8"])("%s is no offset", (given) => {
  expect(() => timeZoneNamed(given)).toThrow(RangeError);
});

test.each([
  ["2027-01-01", "2026-W53"],
  ["2027-01-03", "2026-W53"],
  ["2027-01-04", "2027-W01"],
  ["2025-12-29", "2026-W01"],
  ["2026-10-08", "2026-W41"],
  ["2021-01-03", "2020-W53"],
  ["1969-12-28", "1969-W52"],
])("%s is in %s", (day, week) => {
  expect(labels({ per: "week", timeZone: "Pacific/Auckland" }, { from: day, to: day })).toEqual([week]);
  const days = labels({}, { from: week, to: week });
  expect([days.length, days.includes(day), new Date(days[0]).getUTCDay()]).toEqual([7, true, 1]);
});

test("a week and its minutes follow daylight saving", () => {
  const timeZone = "America/New_York";
  const hoursOf = (week) => labels({ per: "hour", timeZone }, { from: week, to: week }).length;
  expect([hoursOf("2026-W10"), hoursOf("2026-W44")]).toEqual([167, 169]);
  expect(labels({ per: "minute", timeZone }, { from: "2026-11-01T05:59Z", to: "2026-11-01T06:00:59.999Z" })).toEqual([
    "2026-11-01T01:59-04:00",
    "2026-11-01T01:00-05:00",
  ]);
});

test.each([
  "2026-10-08T13:05:59Z",
  "2026-10-08T13:05:00.123456+00:00",
  "2026-10-08T21:05+0800",
  "2026-10-08 18:35:10",
  "2026-10-08T10:05-03",
])("the timestamp %s is in one minute", (text) => {
  expect(labels({ per: "minute", timeZone: "Asia/Kolkata" }, { from: text, to: text })).toEqual([
    "2026-10-08T18:35+05:30",
  ]);
});

test("periods counts the calendar's own, whatever their length, and ends in the present one", () => {
  expect(labels({ timeZone: "Asia/Tokyo" }, { periods: 2 })).toEqual(["2026-10-08", "2026-10-09"]);
  expect(labels({ per: "month" }, { periods: 1 })).toEqual(["2026-10"]);
  const afterShortDay = Date.parse("2026-03-29T22:10Z");
  const days = periodsIn({ periods: 3 }, new Periods("day", timeZoneNamed("Europe/Berlin")), afterShortDay);
  expect(days.map(({ label }) => label)).toEqual(["2026-03-28", "2026-03-29", "2026-03-30"]);
});

test("last runs from that long ago until now, in whole periods", () => {
  const minutes = labels({ per: "minute" }, { last: "15m" });
  expect([minutes.length, minutes[0], minutes.at(-1)]).toEqual([
    16,
    "2026-10-08T19:45+00:00",
    "2026-10-08T20:00+00:00",
  ]);
  expect(labels({}, { last: "2d" })).toEqual(["2026-10-06", "2026-10-07", "2026-10-08"]);
});

test("text names a period only if it lies within one", () => {
  const hours = new Periods("hour", timeZoneNamed("America/New_York"));
  expect(periodOfText("at", "2026-11-01T06:30:00Z", hours).label).toBe("2026-11-01T01-05:00");
  for (const text of ["2026-11-01", "2026-11"])
    expect(() => periodOfText("at", text, hours)).toThrow(/within one hour/);
  expect(() => periodOfText("at", "2026-03-08T02", hours)).toThrow(/skipped/);
});

test.each(["minute", "hour", "day", "week", "month"])("labels of a %s are ordered as their periods are", (per) => {
  const periods = new Periods(per, timeZoneNamed("Europe/Berlin"));
  const last = periods.at(Date.parse("2026-10-25T01:30Z"));
  const inOrder = [...periods.before(last, 100), last].map(({ label }) => label);
  expect(inOrder).toEqual(labels({ per, timeZone: "Europe/Berlin" }, { from: inOrder[0], to: last.label }));
  for (let i = 1; i < inOrder.length; i++) {
    expect([isEarlierLabel(per, inOrder[i - 1], inOrder[i]), isEarlierLabel(per, inOrder[i], inOrder[i - 1])]).toEqual([
      true,
      false,
    ]);
  }
});
