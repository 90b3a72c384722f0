import type { ByteText } from "../../text/byte-text";
import { ESCAPE_SEQUENCE, WORD_OR_NUMBER } from "./json-scanner";

/** Bounds the size of a pattern, and of the stack that matching it takes. */
const LONGEST_ROW = 4096;

const PLAIN_TEXT = String.raw`[^"\\\0-\x1f]*`;
const STRING = `"${PLAIN_TEXT}(?:${ESCAPE_SEQUENCE.source}${PLAIN_TEXT})*"`;
const SCALAR = `${STRING}|${WORD_OR_NUMBER.source}`;
/** Two captures: the text of a string without escapes, or else any value's JSON. */
const WANTED = `(?:"(${PLAIN_TEXT})"|(${SCALAR}))`;
const KEY_OR_SCALAR = new RegExp(String.raw`${STRING}(?=\s*:)|(${SCALAR})`, "g");

const literally = (text: ByteText): string => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");

/**
 * The fast path beside JsonScanner. A program writes row after row with the same keys, so one row with its values left
 * open is a pattern that checks the others and finds their values, in compiled code.
 */
export class RowPattern {
  /** For each wanted field, the place of its first capture in a match, or undefined if such rows lack it. */
  readonly places: (number | undefined)[];
  private readonly pattern: RegExp;

  private constructor(source: string, places: (number | undefined)[]) {
    this.pattern = new RegExp(source, "y");
    this.places = places;
  }

  /** `starts` has the offset of each wanted value in the valid `row`. Undefined if one is an object or an array. */
  static of(row: ByteText, starts: readonly (number | undefined)[]): RowPattern | undefined {
    if (row.length > LONGEST_ROW) return undefined;
    const captured: number[] = [];
    let source = "";
    let copied = 0;
    for (const { 1: scalar, index } of row.matchAll(KEY_OR_SCALAR)) {
      if (scalar === undefined) continue;
      const isWanted = starts.includes(index);
      if (isWanted) captured.push(index);
      source += literally(row.slice(copied, index)) + (isWanted ? WANTED : `(?:${SCALAR})`);
      copied = index + scalar.length;
    }
    const places = starts.map((start) => (start === undefined ? undefined : 2 * captured.indexOf(start) + 1));
    return places.includes(-1) ? undefined : new RowPattern(source + literally(row.slice(copied)), places);
  }

  match(text: ByteText, start: number, end: number): RegExpExecArray | undefined {
    if (end - start > LONGEST_ROW) return undefined;
    this.pattern.lastIndex = start;
    const found = this.pattern.exec(text);
    return found && this.pattern.lastIndex === end ? found : undefined;
  }
}
