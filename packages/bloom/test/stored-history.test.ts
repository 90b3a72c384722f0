import { murmur64a } from "@pds/hash";
import { DAY } from "@pds/testing/clock";
import { resealed, thrownBy } from "@pds/testing/errors";
import { seeded } from "@pds/testing/random";
import { numbered } from "@pds/testing/vectors";
import { expect, test } from "vitest";
import { decodeHistory, encodeHistory } from "../src/history/codec";
import { hashFrom } from "../src/history/hash";
import { History } from "../src/history/history";
import { StoredHistory } from "../src/history/stored-history";

const hasher = murmur64a();
const hashOf = (item) => hashFrom(hasher.hashOne(item));

function plainly({ saved, salt }, settings, now) {
  return new History(saved ? decodeHistory(saved, hasher, salt) : { own: [], merged: [] }, settings, salt, now);
}

/** Records the items by both paths. Gives the fast one's bytes, if it did the work. */
function expectSameRecord(user, items, settings, now) {
  const history = plainly(user, settings, now);
  const view = user.saved && new StoredHistory(user.saved, hasher, user.salt, now);
  if (view) expect(items.map((item) => view.has(item))).toEqual(items.map((item) => history.has(item)));
  const before = user.saved && Buffer.from(user.saved);
  const fast = view?.withRecorded(items, settings, !items.some((item) => view.has(item)));
  history.record(items);
  const plain = encodeHistory(history, hasher);
  expect([(fast ?? plain).equals(plain), before?.equals(user.saved) ?? true]).toEqual([true, true]);
  user.saved = plain;
  return fast;
}

// A high error rate makes new bits bring unseen items back often.
test.each([0.5, 0.2])("at %f, a history changed in place equals one that is opened and saved", (errorRate) => {
  const pool = numbered("article", 600).map(hashOf);
  const done = { plainly: 0, inPlace: 0, listingMore: 0, listingFewer: 0 };
  for (let seed = 1; seed <= 12; seed++) {
    const random = seeded(seed);
    const users = ["account", "device"].map((name) => ({ salt: hashOf(name), saved: undefined }));
    const some = (most) => [...new Set(Array.from({ length: 1 + random.below(most) }, () => pool[random.below(600)]))];
    let now = 0;
    for (let step = 0; step < 200; step++) {
      // The clock sometimes steps back, and now and then a process has other settings.
      now += Math.floor((random.fraction() - 0.2) * DAY);
      const settings = { window: random.below(40) > 0 ? 30 * DAY : 50 * DAY, errorRate };
      const [user, other] = random.below(4) > 0 ? users : users.toReversed();
      if (seed % 3 > 0 && random.below(8) === 0) {
        const history = plainly(user, settings, now);
        if (seed % 3 === 1 || random.below(2) === 0) history.unsee(some(seed % 2 ? 3 : 400));
        else history.merge(plainly(other, settings, now));
        user.saved = encodeHistory(history, hasher);
        continue;
      }
      const size = user.saved?.length;
      const fast = expectSameRecord(user, some(6), settings, now);
      if (!fast) done.plainly++;
      else done[["listingFewer", "inPlace", "listingMore"][1 + Math.sign(fast.length - size)]]++;
    }
  }
  expect(Object.entries(done).filter(([, count]) => count === 0)).toEqual([]);
  expect(done.inPlace).toBeGreaterThan(done.plainly);
});

test("behind a valid checksum, both paths refuse the same layouts", () => {
  const settings = { window: 30 * DAY, errorRate: 0.01 };
  const salt = hashOf("user");
  const history = plainly({ salt }, settings, 0);
  history.record(numbered("item", 20).map(hashOf));
  history.unsee([hashOf("item1")]);
  const saved = encodeHistory(history, hasher);
  const [plain, fast] = [[], []];
  for (let at = 7; at < saved.length - 4; at++) {
    for (const byte of [0, 127, 255, saved[at] ^ 128, saved[at] + 1]) {
      const forged = resealed(saved.with(at, byte));
      const refusal = thrownBy(() => decodeHistory(forged, hasher, salt));
      // Only the plain path counts every layer's bits.
      if (/bad (limit|errorRate)/.test(refusal?.message)) continue;
      plain.push(refusal?.code);
      fast.push(thrownBy(() => new StoredHistory(forged, hasher, salt, 0))?.code);
    }
  }
  expect(fast).toEqual(plain);
  expect(plain).toContain("PDS_CORRUPT");
});

test("a layer of several segments is changed in place as it is when opened", () => {
  const settings = { window: Infinity, errorRate: 0.5 };
  const user = { salt: hashOf("user"), saved: undefined };
  const history = plainly(user, settings, 0);
  history.record([hashOf("first")]);
  const { chain } = history.own[0].generation;
  chain.grow(3_000_000, 0.2, 0);
  expect(chain.newest.segments).toBeGreaterThan(1);
  user.saved = encodeHistory(history, hasher);
  for (const count of [100, 200])
    expect(expectSameRecord(user, numbered("item", count).map(hashOf), settings, 0)).toBeDefined();
});
