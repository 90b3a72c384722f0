import { timeZoneNamed } from "@pds/calendar";
import { seeded } from "@pds/testing/random";
import { expect, test } from "vitest";
import { RowError } from "../src/errors";
import { TimeColumn } from "../src/values/times/time-column";
import { instantOf, TimeReader } from "../src/values/times/time-reader";

/** Reads the times as those of one file. */
function readAll(texts, zone = "Asia/Shanghai", order = undefined) {
  const warnings = [];
  const column = new TimeColumn(
    { column: "time", zone: timeZoneNamed(zone), dateOrder: order },
    { options: {}, warn: (_topic, _line, message) => warnings.push(message) },
  );
  const times = texts.map((text) =>
    new Date(column.read(Buffer.from(text), 0, Buffer.byteLength(text), 1)).toISOString(),
  );
  return { times, warnings };
}

test.each([
  "2026-10-18T14:00:00Z",
  "2026-10-18T22:00:00.123+08:00",
  "2026-10-18 07:00:00 -0700",
  "2026-10-18 14:00:00 UTC",
  "2026-10-18 22:00",
  "2026/10/18 22:00",
  "2026年10月18日 22:00:00",
  "18.10.2026 22:00",
  "10/18/2026 10:00 PM",
  "18/Oct/2026:14:00:00 +0000",
  "Sun, 18 Oct 2026 14:00:00 GMT",
  "October 18, 2026 10:00 pm",
  "2026-10-18 16:00:00.5 +0200 CEST m=+0.000012",
  "2026-10-18 11:00:00 -0300 -03",
  "Sun Oct 18 2026 22:00:00 GMT+0800 (中国标准时间)",
  "Sun Oct 18 22:00:00 2026",
  "Sun Oct 18 14:00:00 UTC 2026",
  "Sun Oct 18 15:00:00 +0100 2026",
  "Oct 18, 2026, 10:00:00\u202fPM",
  "2026-10-18T16:00+02:00[Europe/Paris]",
  "2026-10-18T16:00:00[Europe/Paris]",
  "2026-10-18T14:00:00Z[UTC]",
  "2026101822",
  "202610182200",
  "20261018220000",
  "20261018220000123",
  "1792332000",
  "1792332000.5",
  "1792332000000",
  "1792332000000000000",
  "1.792332E9",
  "1.7923320001234567e+09",
])("%s is 14:00 UTC", (text) => {
  expect(readAll([text])).toEqual({ times: ["2026-10-18T14:00:00.000Z"], warnings: [] });
});

test("local times follow daylight saving", () => {
  const { times } = readAll(["2026-11-01 01:30", "2026-11-01 02:30", "2026-03-08 03:00"], "America/New_York");
  expect(times).toEqual(["2026-11-01T05:30:00.000Z", "2026-11-01T07:30:00.000Z", "2026-03-08T07:00:00.000Z"]);
});

test("a file has one date order, which is given or shown by an earlier date", () => {
  const lastDay = (texts, order = undefined) => readAll(texts, "UTC", order).times.at(-1).slice(0, 10);
  expect([lastDay(["03/04/2026"], "dmy"), lastDay(["03/04/2026"], "mdy")]).toEqual(["2026-04-03", "2026-03-04"]);
  expect([lastDay(["25/03/2026", "03/04/2026"]), lastDay(["02/25/2026", "03/04/2026"])]).toEqual([
    "2026-04-03",
    "2026-03-04",
  ]);
  expect(() => lastDay(["25/03/2026", "03/25/2026"])).toThrow(/opposite orders.*--date-order/);
});

test("a file's ten digits are all dates or all epochs", () => {
  expect(() => readAll(["2026101822", "2026101899"])).toThrow(/no such time/);
  expect(readAll(["2026101799", "2026101800"])).toEqual({
    times: ["2034-03-16T06:03:19.000Z", "2034-03-16T06:03:20.000Z"],
    warnings: [expect.stringMatching(/"2026101800" was taken as an epoch/)],
  });
});

test.each([
  ["Asia/Shanghai", "2026-10-18T14:00:00.000Z", /CST was taken as UTC\+08:00/],
  ["UTC", "2026-10-19T04:00:00.000Z", /CST was taken as UTC-06:00.*--time-zone/],
])("in %s, a zone's letters are read with a warning", (zone, time, message) => {
  expect(readAll(["Sun Oct 18 22:00:00 CST 2026"], zone)).toEqual({
    times: [time],
    warnings: [expect.stringMatching(message)],
  });
});

test.each([
  "03/04/2026",
  "2026-02-30",
  "2026-10-08 25:00",
  "2026-10-08 10:00:00 +02:75",
  "2026-10-08 10:00:00 XYZ",
  "2026-10-08 10:00:00 (Paris)",
  "2026-10-08 10:00:00 EST+5",
  "46303.4",
  "1.79E+12",
  "1.79233e+09",
  "yesterday",
  "10/08/26",
])("%s is refused", (text) => {
  expect(() => readAll([text])).toThrow(RowError);
});

test.each(["08/Oct/2026", "2026-10-08", "20261008"])("after %s:00:00, hours are not taken for minutes", (date) => {
  expect(readAll([`${date}:00:00`, `${date}:10:30`], "UTC").times).toEqual([
    "2026-10-08T00:00:00.000Z",
    "2026-10-08T10:30:00.000Z",
  ]);
});

test("parsing each hour once gives what parsing every time does", () => {
  const random = seeded(1);
  const pick = (list) => list[random.below(list.length)];
  const pair = () => `${random.below(60)}`.padStart(2, "0");
  // Lord Howe's clocks go back by half an hour on that day.
  const zone = "Australia/Lord_Howe";
  const forms = [
    () =>
      `2026-04-05 0${1 + random.below(2)}:${pair()}:${pick([pair(), "60"])}${pick(["", ".5", ",25", "Z", " PM", "+05:30"])}`,
    () => `05/Apr/2026:01:${pair()}:${pair()} ${pick(["+0000", "-0330"])}`,
    () => `05/Apr/2026:${pick(["01", "02"])}:${pair()}`,
    () => `Sun Apr  5 01:${pair()}:${pair()} ${pick([2026, 2020])}`,
    () => `17753${pair()}${pair()}0${pick(["", "000", "000000"])}`,
  ];
  const texts = Array.from({ length: 2000 }, () => Array.from({ length: 3 }, pick(forms))).flat();
  const plain = new TimeReader(timeZoneNamed(zone), undefined, () => {});
  const expected = texts
    .map((text) => plain.read(text))
    .map(({ reading, offset }) => new Date(instantOf(reading, offset)).toISOString());
  expect(readAll(texts, zone).times).toEqual(expected);
});
