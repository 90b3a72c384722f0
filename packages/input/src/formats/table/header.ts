// Tells a header from a row of data, by comparing each of its cells with the column below.

import { IN_THOUSANDS, spellingOf } from "../../text/numerals";
import { NULLS } from "./nulls";
import type { SampleRow } from "./sample";

export interface Verdict {
  isHeader: boolean;
  /** False if the cells disagree, or say nothing. */
  isSure: boolean;
}

/** "recurs" is a word that is also below it, which is weaker evidence than a "value" such as a number. */
type Vote = "name" | "value" | "recurs" | undefined;

const NUMBER = /^[+−-]?\d[\d.,]*$/;
const STARTS_WITH_LETTER = /^\p{L}/u;
const YEAR = /^(19|20)\d\d$/;
/** What a column's name hardly has: a digit first, three digits, an address or a path. */
const VALUE = /^[\d/]|@|:\/\/|^(\D*\d){3}/;
const NOT_A_WORD = /[\d@/]/;

function hasValue(cell = ""): boolean {
  return cell !== "" && !NULLS.includes(cell);
}

function shapeOf(cell: string): string {
  return cell.replace(/\d+/g, "0");
}

function vote(cell: string, below: readonly string[]): Vote {
  // Years are common as names, over figures of any kind.
  if (!hasValue(cell) || (YEAR.test(cell) && !below.some((other) => YEAR.test(other)))) return undefined;
  if (IN_THOUSANDS.test(cell)) return "name";
  const shapes = new Set(below.map(shapeOf));
  if (shapes.has(shapeOf(cell))) return /\d/.test(cell) ? "value" : "recurs";
  if (NUMBER.test(cell)) return "value";
  const spelling = spellingOf(cell);
  if (spelling?.unit && below.some((other) => spellingOf(other)?.unit === spelling.unit)) return "value";
  const isTyped = below.length > 0 && below.filter((other) => NOT_A_WORD.test(other)).length >= 0.9 * below.length;
  if (!isTyped) return undefined;
  const isOverNumbers = STARTS_WITH_LETTER.test(cell) && below.every((other) => NUMBER.test(other));
  if (VALUE.test(cell) && !isOverNumbers) return "value";
  // (1), $10 and EUR 2020 are as likely names as amounts, above numbers that are written otherwise.
  return spelling ? undefined : "name";
}

/** Whether a row has all these cells, in any case and order, as a joined file's header has the first one's. */
export function repeats(row: SampleRow, cells: readonly string[]): boolean {
  const present = new Set(row.cells.map((cell) => cell.toLowerCase()));
  const isWider = cells.length === 1 && row.cells.length > 1;
  return !isWider && cells.every((cell) => present.has(cell.toLowerCase()));
}

export function judgeRow({ cells }: Pick<SampleRow, "cells">, below: readonly SampleRow[]): Verdict {
  // Below a header in another order, the columns are others.
  const end = below.findIndex((row) => repeats(row, cells) && row.cells.join() !== cells.join());
  const others = (end > 0 ? below.slice(0, end) : below).filter((row) => !repeats(row, cells));
  const votes = cells.map((cell, i) => vote(cell, others.map((row) => row.cells[i]).filter(hasValue)));
  const [names, values, recurring] = (["name", "value", "recurs"] as const).map(
    (kind) => votes.filter((each) => each === kind).length,
  );
  const isMostlyData = 2 * (values + recurring) >= cells.length;
  if (names > 0) return { isHeader: !isMostlyData, isSure: names >= 3 * (values + recurring) };
  if (values > 0 || isMostlyData) return { isHeader: false, isSure: true };
  const isRepeatedWord = cells.length === 1 && others.length < below.length;
  return { isHeader: !isRepeatedWord, isSure: false };
}

export function isSurelyData(row: SampleRow, below: readonly SampleRow[]): boolean {
  const { isHeader, isSure } = judgeRow(row, below);
  return isSure && !isHeader;
}
