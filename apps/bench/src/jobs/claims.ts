import { SeenHistory } from "@pds/bloom";
import { countOf, formatCount } from "../printing/units";
import { claimRaceFigures } from "./claim-race";
import { type Figure, inTurns, secondsOf, times } from "./figure";

const DAY = 86_400_000;
const DAILY = 33;

const numbered = (prefix: string, count: number): string[] => Array.from({ length: count }, (_, i) => `${prefix}${i}`);

/** A history in memory, with a clock that the benchmark moves. */
function clocked(): { history: SeenHistory; clock: { time: number } } {
  const clock = { time: Date.UTC(2026, 0, 1) };
  return { history: new SeenHistory({ window: "30d", now: () => clock.time }), clock };
}

/** New users have the least history to read and write, so the candidates weigh the most. */
async function limitFigure(scale: number): Promise<Figure> {
  const claims = Math.ceil(5000 * scale);
  const claiming = (candidates: readonly string[]) => async (): Promise<void> => {
    const { history } = clocked();
    for (let user = 0; user < claims; user++) await history.claim(user, candidates, { limit: 10 });
  };
  const [few, many] = await inTurns([claiming(numbered("article-", 200)), claiming(numbered("article-", 2000))]);
  const microseconds = (seconds: number): number => Math.round((seconds * 1e6) / claims);
  return {
    name: "claiming 10 of 2,000 candidates, against 10 of 200",
    value: `${times(many / few)} the time (${microseconds(many)} against ${microseconds(few)} µs)`,
  };
}

async function unseeFigure(scale: number): Promise<Figure> {
  const seen = numbered("article-", 10_000);
  const claims = Math.ceil(100 * scale);
  const { history } = clocked();
  for (const user of ["plain", "unseeing"]) await history.record(user, seen);
  await history.unsee("unseeing", seen);
  let page = 0;
  const claiming = (user: string) => async (): Promise<void> => {
    for (let i = 0; i < claims; i++) await history.claim(user, numbered(`page-${page++}-`, 10));
  };
  const [plain, unseeing] = await inTurns([claiming("plain"), claiming("unseeing")]);
  return {
    name: "a claim after unsee of all 10,000 articles, against one before",
    value: `${times(unseeing / plain)} the time`,
  };
}

async function notificationFigure(scale: number): Promise<Figure> {
  const users = numbered("user", Math.ceil(100_000 * scale));
  const { history } = clocked();
  const seconds = await secondsOf(() => history.claimFor(users, "breaking-news"));
  return { name: `claimFor over ${formatCount(users.length)} new users, in memory`, value: `${seconds.toFixed(2)} s` };
}

async function burstFigure(scale: number): Promise<Figure> {
  const imported = numbered("imported-", Math.ceil(50_000 * scale));
  const { history, clock } = clocked();
  await history.record("user", imported);
  const before = await history.stats("user");
  clock.time += 8 * DAY;
  await history.record("user", ["one more"]);
  const after = await history.stats("user");
  return {
    name: `one article 8 days after an import of ${formatCount(imported.length)}`,
    value: `${after.bytes - before.bytes} B`,
  };
}

/** An account that takes in 30 devices, each of which has read so much on each of so many days. */
async function devicesFigure(days: number, daily: number, scale: number): Promise<Figure> {
  const devices = numbered("device", 30);
  const { history, clock } = clocked();
  for (let day = 0; day < days; day++) {
    clock.time += DAY;
    for (const device of devices) await history.record(device, numbered(`${device}:${day}:`, daily));
  }
  for (const device of devices) await history.merge(device, "account");
  const fresh = numbered("fresh", Math.ceil(100_000 * scale));
  const hidden = 1 - (await history.unseen("account", fresh)).length / fresh.length;
  const { currentErrorRate } = await history.stats("account");
  const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
  return {
    name: `fresh articles hidden after merging 30 devices at 1%, each of ${daily} articles on ${countOf(days, "day")}`,
    value: `${percent(hidden)}; stats() says ${percent(currentErrorRate)}`,
  };
}

/** The bytes of a varint. */
const sizeOfNumber = (value: number): number => Math.max(1, Math.ceil(Math.log2(value + 1) / 7));

/** The exact list has each day's number and count, and then the differences of its sorted ids, as varints. */
async function exactListFigure(): Promise<Figure> {
  const { history, clock } = clocked();
  const published = 1000;
  const spacing = Math.floor(published / DAILY);
  let listBytes = 0;
  for (let day = 0; day < 30; day++) {
    clock.time += DAY;
    const ids = Array.from({ length: DAILY }, (_, i) => 1_000_000 + day * published + i * spacing);
    await history.record("user", ids);
    const numbers = [Math.floor(clock.time / DAY), DAILY, ...ids.map((id, i) => id - (ids[i - 1] ?? 0))];
    for (const number of numbers) listBytes += sizeOfNumber(number);
  }
  const { bytes } = await history.stats("user");
  return {
    name: `a month of ${DAILY} integer ids a day, of ${formatCount(published)} published: a history and an exact list`,
    value: `${bytes} B and ${listBytes} B`,
  };
}

export async function claimsFigures(scale: number, folder: string): Promise<Figure[]> {
  return [
    ...(await claimRaceFigures(scale, folder)),
    await limitFigure(scale),
    await unseeFigure(scale),
    await notificationFigure(scale),
    await burstFigure(scale),
    await devicesFigure(1, 20, scale),
    await devicesFigure(30, DAILY, scale),
    await exactListFigure(),
  ];
}
