// What the filters' methods on many items share: each puts one question to every batch of hashes.
import { answersFor } from "@pds/core";
import type { HashSink } from "./hasher";

/** Gives hashes to a sink, batch by batch. */
export type HashSource = (sink: HashSink) => void;

/** Sets each of `count` answers to 1 or 0. */
type Question = (hashes: Int32Array, count: number, answers: Uint8Array) => void;

/** Takes one batch's answers. The array is reused. */
type AnswerSink = (answers: Uint8Array, count: number) => void;

/** Room for answers is kept between calls up to this size, since making it costs as much as asking about several items. */
const MOST_KEPT = 4096;

/** A call within another, from an iterator or a clock, finds none and makes its own. */
let idleAnswers: Uint8Array | undefined;

function ask(source: HashSource, question: Question, take: AnswerSink): void {
  let answers = idleAnswers ?? new Uint8Array(0);
  idleAnswers = undefined;
  source((hashes, count) => {
    if (answers.length < count) answers = new Uint8Array(count);
    question(hashes, count, answers);
    take(answers, count);
  });
  if (answers.length <= MOST_KEPT) idleAnswers = answers;
}

/** The answer about each of `items`, whose hashes the source gives. */
export function answerEach(items: Iterable<unknown>, source: HashSource, question: Question): boolean[] {
  const results = answersFor(items);
  let length = 0;
  ask(source, question, (answers, count) => {
    const first = length;
    for (let i = 0; i < count; i++) results[first + i] = answers[i] !== 0;
    length += count;
  });
  return results;
}

/** How many of the source's hashes get the answer 1. */
export function countYes(source: HashSource, question: Question): number {
  let total = 0;
  ask(source, question, (answers, count) => {
    let inBatch = 0;
    for (let i = 0; i < count; i++) inBatch += answers[i];
    total += inBatch;
  });
  return total;
}
