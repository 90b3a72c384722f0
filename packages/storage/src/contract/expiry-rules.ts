import { describe, pause } from "@pds/core";
import { increment, put, type Rules, type Trial } from "./trial";

const BRIEF = 300;
const HOUR = 3_600_000;
/** About 50 days. Cut to 32 bits, or given to setTimeout, it is next to nothing. */
const PAST_32_BITS = 2 ** 32 + 100;

/** Allows for a database that expires keys to the second. */
const LONGEST_WAIT = 10_000;

/** Lets every BRIEF ttl so far run out: by the trial's clock, or really if the store has a clock of its own. */
async function outlastBrief(trial: Trial): Promise<void> {
  await trial.write([put("hourglass", "1", BRIEF)]);
  trial.clock.time += 2 * BRIEF;
  const deadline = performance.now() + LONGEST_WAIT;
  while ((await trial.read(["hourglass"]))[0] !== undefined) {
    if (performance.now() > deadline) throw new Error(`a key with a ttl of ${BRIEF} ms does not expire.`);
    await pause(BRIEF / 6);
  }
  // The nodes of a cluster do not agree on the time to the millisecond.
  await pause(BRIEF / 6);
}

export const EXPIRY_RULES: Rules = {
  async "An expired key is gone, and a write without a ttl keeps its key for ever"(trial) {
    await trial.write([put("brief", "5", BRIEF), put("long", "5", PAST_32_BITS), put("for ever", "5")]);
    await trial.write([{ key: "brief", apply: () => undefined }]);
    await outlastBrief(trial);
    await trial.expectTexts(["brief", "long", "for ever"], [undefined, "5", "5"]);
    await trial.expectKeys("", ["long", "for ever"]);
    await trial.write([increment("brief")]);
    await trial.expectTexts(["brief"], ["1"]);
    trial.clock.time += 1e5 * HOUR;
    await trial.expectTexts(["for ever"], ["5"]);
  },

  async "expiries, if there is one, tells how long each key has left"(trial) {
    await trial.write([put("hour", "1", HOUR), put("for ever", "1")]);
    const lives = await trial.store.expiries?.(["for ever", "missing", "hour"]);
    if (!lives) return;
    const [endless, missing, hour = 0] = lives;
    if (endless === Infinity && missing === undefined && Math.abs(hour - HOUR) <= LONGEST_WAIT) return;
    throw new Error(`it gave ${lives.map(describe).join(", ")} for an endless key, a missing one and one of an hour.`);
  },

  async "A ttl only ever extends a key's life"(trial) {
    const ttls = { extended: [BRIEF, HOUR], long: [HOUR, BRIEF], freed: [BRIEF, undefined], kept: [undefined, BRIEF] };
    for (const round of [0, 1]) {
      await trial.write(Object.entries(ttls).map(([key, pair]) => put(key, `${round}`, pair[round])));
    }
    await outlastBrief(trial);
    await trial.expectTexts(Object.keys(ttls), ["1", "1", "1", "1"]);
  },
};
