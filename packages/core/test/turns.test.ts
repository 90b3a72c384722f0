import { setImmediate } from "node:timers/promises";
import { Turns, unavailable } from "@pds/core";
import { expect, test } from "vitest";

/** Work that notes when it starts, and ends when told to. */
function setUp() {
  const started = [];
  const ends = {};
  const work = (name) => () =>
    new Promise((resolve, reject) => {
      started.push(name);
      ends[name] = { resolve, reject };
    });
  return { turns: new Turns(), started, ends, work };
}

test("a change has its keys to itself, and reads of a key run together", async () => {
  const { turns, started, ends, work } = setUp();
  turns.change(["a"], work("change a"));
  turns.read("a", work("read 1"));
  turns.read("a", work("read 2"));
  turns.change(["b", "a"], work("change both"));
  turns.change(["b"], work("change b"));
  turns.change(["c"], work("change c"));
  expect(started.splice(0)).toEqual(["change a", "change c"]);
  for (const [ended, next] of [
    ["change a", ["read 1", "read 2"]],
    ["read 2", []],
    ["read 1", ["change both"]],
    ["change both", ["change b"]],
    ["change b", []],
    ["change c", []],
  ]) {
    ends[ended].resolve();
    await setImmediate();
    expect(started.splice(0)).toEqual(next);
  }
  expect(turns.lines.size).toBe(0);
});

test("an outage fails those that wait behind it, and no other error does", async () => {
  const { turns, started, ends, work } = setUp();
  const [refusal, outage] = [new Error("refused"), unavailable("no answer")];
  const outcomes = Promise.allSettled(["first", "second", "third"].map((name) => turns.change(["a"], work(name))));
  ends.first.reject(refusal);
  await setImmediate();
  ends.second.reject(outage);
  expect([(await outcomes).map(({ reason }) => reason), started]).toEqual([
    [refusal, outage, outage],
    ["first", "second"],
  ]);
  expect(await turns.change(["a"], async () => "later")).toBe("later");
});
