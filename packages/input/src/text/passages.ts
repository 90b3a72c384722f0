import { hasAt, LINE_FEED, NUL } from "../bytes/ascii";
import type { Chunks } from "../bytes/chunks";
import type { InputOptions, Listener } from "../options";
import { wholeLines } from "./lines";

/** Whole lines that all end in LF. The bytes are valid only until the next passage is asked for. */
export interface Passage {
  readonly bytes: Buffer;
  /** It came after a byte order mark, so it may be the start of a file that was joined to another. */
  readonly followsMark: boolean;
  /** It is the file's last line, and its LF is not in the file. */
  readonly isUnended?: boolean;
}

const MARK = Buffer.from("\ufeff");
const HOLES_BEFORE_LINES = /(?<=^|\n)\0{4,}/g;

/**
 * Cuts a chunk at its byte order marks, and drops them. A mark within a line is text, unless the file's first line
 * follows it: then it starts a file that was joined to one without a last line end.
 */
function* splitAtMarks(chunk: Buffer, firstLine: Buffer): Iterable<Passage> {
  let start = 0;
  for (let at = chunk.indexOf(MARK); at >= 0; at = chunk.indexOf(MARK, at + MARK.length)) {
    const startsLine = at === start || chunk[at - 1] === LINE_FEED;
    if (!startsLine && !(firstLine.length > 0 && hasAt(chunk, at + MARK.length, firstLine))) continue;
    if (!startsLine) chunk[at] = LINE_FEED;
    if (at > start) yield { bytes: chunk.subarray(start, startsLine ? at : at + 1), followsMark: start > 0 };
    start = at + MARK.length;
  }
  yield { bytes: chunk.subarray(start), followsMark: start > 0 };
}

const LONGEST_FIRST_LINE = 4096;

/** With its line end. Empty if it is blank or very long, and so cannot be looked for. */
function firstLineOf(chunk: Buffer): Buffer {
  const line = chunk.subarray(hasAt(chunk, 0, MARK) ? MARK.length : 0, chunk.indexOf(LINE_FEED) + 1);
  return Buffer.from(line.length <= LONGEST_FIRST_LINE && line.toString().trim() !== "" ? line : []);
}

/** The text of a file, or of standard input for "-". */
export async function* readPassages(
  path: string,
  { encoding }: InputOptions,
  listener?: Listener,
): AsyncIterable<Passage> {
  let firstLine: Buffer | undefined;
  for await (let chunk of wholeLines(path, encoding)) {
    const isUnended = chunk.at(-1) !== LINE_FEED;
    if (isUnended) chunk = Buffer.concat([chunk, Buffer.of(LINE_FEED)]);
    if (chunk.includes(NUL)) chunk = Buffer.from(chunk.toString("latin1").replace(HOLES_BEFORE_LINES, ""), "latin1");
    firstLine ??= firstLineOf(chunk);
    listener?.advance?.(chunk.length);
    for (const passage of splitAtMarks(chunk, firstLine)) yield { ...passage, isUnended };
  }
}

/** Chunks of whole lines, each valid until the next. */
export async function* readLines(path: string, options: InputOptions = {}, listener?: Listener): Chunks {
  for await (const { bytes } of readPassages(path, options, listener)) yield bytes;
}
