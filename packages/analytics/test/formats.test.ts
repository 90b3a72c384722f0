// The fixture was written by the release that introduced the format. It is never regenerated.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { loadOnce } from "@pds/analytics";
import { openCounter } from "@pds/analytics/internal";
import { readCatalog } from "@pds/storage";
import { coded, expectDamageRefused, expectForgeriesHandled } from "@pds/testing/errors";
import { seeded } from "@pds/testing/random";
import { put } from "@pds/testing/stores";
import { expect, test } from "vitest";
import { Ledger, splitValue } from "../../timeline/src/store/ledger";
import { KINDS, setUp } from "./set-up";

const FIXTURE = JSON.parse(readFileSync(new URL("fixtures/format-1.json", import.meta.url), "utf8"));
const storedUnder = (key) => gunzipSync(Buffer.from(FIXTURE[key], "base64"));
const CURSOR = Object.keys(FIXTURE).find((key) => key.startsWith("sums:pds-load"));

// Each counter has events 0 and 1 from two writers, and 2 to 9 from "日志". That load was killed after its first five
// rows, with the next three written but not its cursor.
test.each(KINDS)("stored $prefix open whole, and their load goes on where it was killed", async (kind) => {
  const { inner, clock } = setUp();
  await inner.update(Object.keys(FIXTURE).map((key) => ({ key, apply: () => storedUnder(key) })));
  const entry = (await readCatalog(inner)).find(({ prefix }) => prefix === kind.prefix);
  const { counter } = await openCounter(inner, entry, { now: clock.now, flushEvery: Infinity });
  expect(await kind.total(counter, "/首页")).toBe(10);
  const events = Array.from({ length: 12 }, (_, event) => event);
  await loadOnce("日志", events.slice(2), [counter], (event) => kind.add(counter, "/首页", event, clock.time));
  expect(await kind.total(counter, "/首页")).toBe(12);
  if (!counter.sketch) return;
  const expected = kind.open();
  for (const event of events) kind.add(expected, "/", event);
  expect((await counter.sketch("/首页")).equals(await expected.sketch("/"))).toBe(true);
});

test("a value is written as it was read, and a damaged or forged one is refused", () => {
  const value = storedUnder("sums:/首页:2026-10-08@Asia/Shanghai");
  function rewrite(bytes) {
    const { sketch, rest } = splitValue(bytes);
    return Ledger.decode(rest).around(sketch);
  }
  expect(rewrite(value)).toEqual(value);
  expectDamageRefused(value, rewrite);
  expectForgeriesHandled(value, rewrite, seeded("ledger"));
});

test.each([
  ["rubbish", "PDS_CORRUPT"],
  ['{"version":1,"source":"日志","done":1,"begun":[[1]],"digests":[]}', "PDS_CORRUPT"],
  ['{"version":2}', "PDS_UNSUPPORTED_VERSION"],
])("the cursor %s stops its load", async (text, code) => {
  const { inner, settings } = setUp({ timeZone: "Asia/Shanghai" });
  await inner.update([put(CURSOR, text)]);
  const sums = KINDS[0].open(settings);
  await expect(loadOnce("日志", [1], [sums], () => sums.add("/"))).rejects.toEqual(coded(code, /pds-load/));
});
