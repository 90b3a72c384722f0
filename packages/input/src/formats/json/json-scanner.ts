import {
  BACKSLASH,
  CARRIAGE_RETURN,
  CLOSING_BRACE,
  CLOSING_BRACKET,
  COLON,
  COMMA,
  isDigit,
  OPENING_BRACE,
  OPENING_BRACKET,
  QUOTE,
  SPACE,
  TAB,
  ZERO,
} from "../../bytes/ascii";
import { RowError } from "../../errors";
import type { ByteText } from "../../text/byte-text";

const MOST_DEPTH = 1000;
const BROKEN = -1;

export const WORD_OR_NUMBER = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
export const ESCAPE_SEQUENCE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;

/** Where a sticky pattern's match at `start` ends, or BROKEN. */
function endOfMatch(pattern: RegExp, text: ByteText, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : BROKEN;
}

function afterSpace(bytes: Buffer, start: number): number {
  let at = start;
  while (bytes[at] <= SPACE && (bytes[at] === SPACE || bytes[at] === TAB || bytes[at] === CARRIAGE_RETURN)) at++;
  return at;
}

/**
 * Checks one line of JSON and finds an object's members, several times as fast as JSON.parse builds them. A test holds
 * the two equal. Each `after` method gives the offset after what starts at `start`, or BROKEN. None passes an LF.
 */
export class JsonScanner {
  /** Four offsets for each member: where its key starts and ends, between the quotes, and where its value does. */
  readonly members: number[] = [];
  /** How many of those offsets are the last object's. */
  length = 0;
  private text: ByteText = "";

  /** Whether the bytes from `start` to `end` are one object. `text` is the same bytes. */
  scan(bytes: Buffer, text: ByteText, start: number, end: number): boolean {
    this.text = text;
    this.length = 0;
    const first = afterSpace(bytes, start);
    const last = bytes[first] === OPENING_BRACE ? this.afterContainer(bytes, first, 1) : BROKEN;
    return last !== BROKEN && afterSpace(bytes, last) >= end;
  }

  private afterContainer(bytes: Buffer, start: number, depth: number): number {
    if (depth > MOST_DEPTH) throw new RowError("the row is nested deeper than the limit of 1,000 levels");
    const isObject = bytes[start] === OPENING_BRACE;
    const close = isObject ? CLOSING_BRACE : CLOSING_BRACKET;
    let at = afterSpace(bytes, start + 1);
    if (bytes[at] === close) return at + 1;
    for (; ; at = afterSpace(bytes, at + 1)) {
      const key = at;
      let keyEnd = at;
      if (isObject) {
        keyEnd = bytes[key] === QUOTE ? this.afterString(bytes, key) : BROKEN;
        if (keyEnd === BROKEN) return BROKEN;
        at = afterSpace(bytes, keyEnd);
        if (bytes[at] !== COLON) return BROKEN;
        at = afterSpace(bytes, at + 1);
      }
      const end = this.afterValue(bytes, at, depth);
      if (end === BROKEN) return BROKEN;
      if (depth === 1) this.addMember(key + 1, keyEnd - 1, at, end);
      at = afterSpace(bytes, end);
      if (bytes[at] !== COMMA) return bytes[at] === close ? at + 1 : BROKEN;
    }
  }

  private afterValue(bytes: Buffer, start: number, depth: number): number {
    const first = bytes[start];
    if (first === QUOTE) return this.afterString(bytes, start);
    if (first === OPENING_BRACE || first === OPENING_BRACKET) return this.afterContainer(bytes, start, depth + 1);
    let at = start;
    while (isDigit(bytes[at])) at++;
    const isPlainInteger = at > start && first !== ZERO && (bytes[at] === COMMA || bytes[at] === CLOSING_BRACE);
    return isPlainInteger ? at : endOfMatch(WORD_OR_NUMBER, this.text, start);
  }

  private afterString(bytes: Buffer, start: number): number {
    for (let at = start + 1; at !== BROKEN; at = endOfMatch(ESCAPE_SEQUENCE, this.text, at)) {
      let byte = bytes[at];
      while (byte !== QUOTE && byte !== BACKSLASH && byte >= SPACE) byte = bytes[++at];
      if (byte === QUOTE) return at + 1;
    }
    return BROKEN;
  }

  private addMember(keyStart: number, keyEnd: number, start: number, end: number): void {
    const { members, length } = this;
    members[length] = keyStart;
    members[length + 1] = keyEnd;
    members[length + 2] = start;
    members[length + 3] = end;
    this.length = length + 4;
  }
}
