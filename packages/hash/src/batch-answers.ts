// What the filters' methods on many items share: each puts one question to every batch of hashes.
import { answersFor } from "@pds/core";
import type { HashSink } from "./hasher";

/** Gives hashes to a sink, batch by batch. */
export type HashSource = (sink: HashSink) => void;

/** Sets each of `count` answers to 1 or 0. */
type Question = (hashes: Int32Array, count: number, answers: Uint8Array) => void;

/** Room for answers is kept between calls up to this size, since making it costs as much as asking about several items. */
const MOST_KEPT = 4096;

/** A question within another, from a user's clock, finds none and makes its own. */
let idleAnswers: Uint8Array | undefined;

/** One batch's answers, in an array that the next call overwrites. `room` is that of the batch before, if there was one. */
function ask(question: Question, hashes: Int32Array, count: number, room = idleAnswers): Uint8Array {
  const answers = room !== undefined && room.length >= count ? room : new Uint8Array(count);
  idleAnswers = undefined;
  question(hashes, count, answers);
  if (answers.length <= MOST_KEPT) idleAnswers = answers;
  return answers;
}

/** The answer about each of `items`, whose hashes the source gives. */
export function answerEach(items: Iterable<unknown>, source: HashSource, question: Question): boolean[] {
  const results = answersFor(items);
  let length = 0;
  let room: Uint8Array | undefined;
  source((hashes, count) => {
    const answers = ask(question, hashes, count, room);
    room = answers;
    const first = length;
    for (let i = 0; i < count; i++) results[first + i] = answers[i] !== 0;
    length += count;
  });
  return results;
}

/** How many of the source's hashes get the answer 1. */
export function countYes(source: HashSource, question: Question): number {
  let total = 0;
  let room: Uint8Array | undefined;
  source((hashes, count) => {
    const answers = ask(question, hashes, count, room);
    room = answers;
    let inBatch = 0;
    for (let i = 0; i < count; i++) inBatch += answers[i];
    total += inBatch;
  });
  return total;
}
