import { UniqueCounter } from "@pds/hyperloglog";
import { expect, test } from "vitest";
import { DAY, HOUR } from "../../../testing/clock";

const labels = async (options, range) =>
  (await new UniqueCounter(options).series([], range)).map(({ period }) => period);

const CLOCK_CHANGES = [
  ["America/New_York", "2026-03-08"],
  ["America/New_York", "2026-11-01"],
  ["America/Havana", "2026-11-01"],
  ["America/Sao_Paulo", "2018-11-04"],
  ["America/St_Johns", "2010-11-07"],
  ["Australia/Lord_Howe", "2026-04-05"],
  ["Australia/Lord_Howe", "2026-10-04"],
  ["Pacific/Apia", "2011-12-30"],
  ["Pacific/Chatham", "2026-04-05"],
  ["Asia/Kathmandu", "2026-03-01"],
];

test.each(CLOCK_CHANGES)("periods in %s around %s agree with Intl", async (timeZone, date) => {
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
  for (const [per, length] of [
    ["hour", 19],
    ["day", 10],
    ["month", 7],
  ]) {
    const counter = new UniqueCounter({ timeZone, per });
    for (const time of times) counter.add(hourOf(time).slice(0, length), "visitor", time);
    const expected = [...new Set(times.toSorted((a, b) => a - b).map((time) => hourOf(time).slice(0, length)))];
    expect(await labels({ timeZone, per }, { from: Math.min(...times), to: Math.max(...times) })).toEqual(expected);
    for (const label of expected.filter((_) => timeZone !== "America/St_Johns" || per !== "day")) {
      expect(await counter.keys({ from: label, to: label })).toEqual([label]);
    }
  }
});

test("a day has 23 or 25 hours when the clocks change", async () => {
  const hoursOf = (day) => labels({ per: "hour", timeZone: "Europe/Berlin" }, { from: day, to: day });
  expect(await hoursOf("2026-03-29")).toHaveLength(23);
  const long = await hoursOf("2026-10-25");
  expect([long.length, long[2], long[3]]).toEqual([25, "2026-10-25T02+02:00", "2026-10-25T02+01:00"]);
});

test("a range may name months, days or hours whatever the period", async () => {
  expect(await labels({}, { from: "2028-02", to: "2028-02" })).toHaveLength(29);
  expect(await labels({ per: "month" }, { from: "2026-12-31", to: "2027-01-01T00" })).toEqual(["2026-12", "2027-01"]);
  expect(await labels({ per: "hour" }, { from: "2026-10-08T13+08:00", to: "2026-10-08T05" })).toEqual([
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
  [{ since: "2026-10-08" }, /since/],
  ["2026-10-08", /object/],
])("the range %j is refused", async (range, message) => {
  await expect(labels({}, range)).rejects.toThrow(message);
});
