/*
 * Reads a column's numbers as people and spreadsheets write them.
 *
 *   12  -1.5  −1.5  +.5  1e-3  １２        read
 *   (12)  12-  $ (12)                      negative
 *   $ -  - €                               0
 *   12,-  12.-                             12
 *   1,5  1.234,5  1 234  1'234  12,34,567  read. The first number with only one reading gives the file's decimal mark
 *   1,234 and no other number shows it     an error
 *   1.234 and no other number shows it     a fraction, or thousands beside a cell such as 1.234.567, with a warning
 *   12 ms  4KB  5%  $1,234.50              read without the unit, and never converted. Two units are an error
 *   n/a  NaN  1e999  0x1F  1.5k  £000      skipped, and counted in a warning
 *
 * The first number other than 0 decides whether cells have a unit. Those that differ are skipped, unless they are the
 * most, which is an error.
 */
import { beforeLineEnd, COMMA } from "../../bytes/ascii";
import { InputError } from "../../errors";
import type { InputOptions } from "../../options";
import type { RowBatch } from "../../rows/row-batch";
import { decode, encodingAdvice, quoted } from "../../text/byte-text";
import { LONGEST_NUMBER, plainNumber, spellingOf, typedSpellingOf } from "../../text/numerals";
import { DecimalMarks, type MarkOptions, type NumberCell, type NumberSink } from "./decimal-marks";
import { TotalCheck } from "./total-check";

export interface NumberOptions extends InputOptions, MarkOptions {
  by?: string[];
}

const OTHER_DELIMITERS = /[;|\t]/;

/** Cells that were left out for one reason. */
class Skipped {
  count = 0;
  first = "";
  firstText = "";

  add(batch: RowBatch, row: number): void {
    if (this.count++ > 0) return;
    this.firstText = keyText(batch, row);
    this.first = `${placeOf(batch, row)} has ${quoted(this.firstText)}`;
  }

  toString(): string {
    return `${this.count} ${this.count === 1 ? "cell" : "cells"}`;
  }
}

function placeOf({ source, lines }: RowBatch, row: number): string {
  return source.place(lines[row]);
}

/** Text that is too long for a number is cut, and ends in what no number has. */
function textOf(bytes: Buffer, start: number, end: number): string {
  const text = decode(bytes.toString("latin1", start, Math.min(end, start + LONGEST_NUMBER))).trim();
  return end - start > LONGEST_NUMBER ? `${text}…` : text;
}

function keyText({ keys }: RowBatch, row: number): string {
  return textOf(keys.bytes, keys.startOf(row), keys.ends[row]);
}

/** Reads rows' keys as numbers. Each file has its own decimal mark, and all have one unit. */
export class NumberReader {
  private readonly options: NumberOptions;
  private readonly take: NumberSink;
  private readonly warn: (message: string) => void;
  private readonly notNumbers = new Skipped();
  private readonly otherUnits = new Skipped();
  private numbers = 0;
  /** That of the first number but 0, which is the same in any. */
  private unit: string | undefined;
  private unitShownBy = "";
  /** Each file has a batch of its own. */
  private batch: RowBatch | undefined;
  private marks: DecimalMarks;
  private total = new TotalCheck();
  /** The file may yet be one column of numbers that were split at their commas. */
  private mayBeSplit = false;
  /** The file may yet be a table with spaces between its cells, whose rows were read as one number. */
  private mayBeSpaced = false;
  /** The file's lines may yet be several cells that were read as one number. */
  private mayBeJoined = false;

  constructor(options: NumberOptions, take: NumberSink, warn: (message: string) => void) {
    this.options = options;
    this.take = (group, value, line) => {
      this.total.add(value, line);
      take(group, value, line);
    };
    this.warn = warn;
    this.marks = new DecimalMarks(options, this.take, warn);
  }

  /** `groups` has each row's group, which is passed on with its number. A number may be held back until `finish`. */
  read(batch: RowBatch, groups: Int32Array): void {
    if (batch !== this.batch) this.startFile(batch);
    if (batch.asides.some(({ text }) => text.includes(","))) this.mayBeSplit = false;
    if (batch.asides.some(({ text }) => !/\S +\S/.test(text))) this.mayBeSpaced = false;
    const { bytes, ends } = batch.keys;
    for (let row = 0, start = 0; row < batch.count; start = ends[row++]) {
      if (this.mayBeSplit) this.checkSplit(batch, row);
      const mark = batch.isNumber[row] ? "point" : this.marks.mark;
      const value = this.unit === "" ? plainNumber(bytes, start, ends[row], mark) : Number.NaN;
      if (Number.isNaN(value)) this.readCell(batch, row, groups[row]);
      else this.takePlain(batch, row, groups[row], value);
    }
  }

  /** Whether any number is held back. */
  get isWaiting(): boolean {
    return this.marks.isWaiting;
  }

  /** Decides the file's decimal mark without more evidence, and passes on what was held back. */
  stopWaiting(): void {
    this.marks.finish();
  }

  /** Refuses a column of which at least so many cells have been read, with no number in any. */
  refuseIfNone(cells: number): void {
    const { notNumbers } = this;
    if (notNumbers.count < cells || this.numbers > 0) return;
    const columnAdvice = this.options.column ? "" : ". If the lines have columns, pass --column";
    const advice = columnAdvice + encodingAdvice(notNumbers.firstText);
    throw new InputError(`found no number in ${notNumbers} (${notNumbers.first})${advice}`);
  }

  finish(): void {
    this.finishFile();
    this.refuseIfNone(1);
    const { notNumbers, otherUnits } = this;
    if (notNumbers.count > 0) {
      this.warn(`skipped ${notNumbers} with no number (${notNumbers.first})${encodingAdvice(notNumbers.firstText)}`);
    }
    if (otherUnits.count === 0) return;
    const unlike = `${otherUnits} ${this.unit ? "without" : "with"} a unit (${otherUnits.first}), unlike ${this.unitShownBy}`;
    if (otherUnits.count > this.numbers) throw new InputError(`found ${unlike}. Give a unit to all or to none`);
    this.warn(`skipped ${unlike}`);
  }

  private takePlain(batch: RowBatch, row: number, group: number, value: number): void {
    this.numbers++;
    this.take(group, value, batch.lines[row]);
  }

  private finishFile(): void {
    this.marks.finish();
    const { batch } = this;
    const mayBeSpreadsheet = batch && this.options.column && !batch.isNumber.includes(true);
    const total = this.total.find();
    if (!mayBeSpreadsheet || !total) return;
    const doubt = `${total.value} is the sum of the numbers ${total.side} it, so it may be a total`;
    batch.source.warn("footer", total.line, `${doubt}. It was read as data`);
  }

  private startFile(batch: RowBatch): void {
    const { column, delimiter, format, decimalMark } = this.options;
    this.finishFile();
    this.marks = new DecimalMarks(this.options, this.take, this.warn);
    this.total = new TotalCheck();
    this.batch = batch;
    this.mayBeSplit = column !== undefined && delimiter === undefined;
    this.mayBeSpaced = column?.[0] === "1" && delimiter === undefined;
    this.mayBeJoined = (column ?? format ?? decimalMark) === undefined;
  }

  private readCell(batch: RowBatch, row: number, group: number): void {
    const { decimalMark } = this.options;
    const text = keyText(batch, row);
    if (text === "") return;
    const spelling = batch.isNumber[row] ? typedSpellingOf(text) : spellingOf(text);
    if (!spelling || (decimalMark && Number.isNaN(spelling[decimalMark]))) {
      this.notNumbers.add(batch, row);
      return;
    }
    const cell = { spelling, text, place: placeOf(batch, row), line: batch.lines[row], group };
    if (!this.fitsUnit(cell)) {
      this.otherUnits.add(batch, row);
      return;
    }
    if (this.mayBeSpaced) this.checkSpaced(batch, row, cell);
    if (this.mayBeJoined) this.checkJoined(cell);
    this.numbers++;
    this.marks.add(cell);
  }

  /** Two units are refused, since leaving out the 1.2s among the 900ms would leave out the very numbers that are asked for. */
  private fitsUnit({ spelling, text, place }: NumberCell): boolean {
    if (spelling.point === 0 || spelling.comma === 0 || spelling.unit === this.unit) return true;
    if (this.unit && spelling.unit) {
      throw new InputError(`${place}: ${quoted(text)} has another unit than ${this.unitShownBy}. Convert them to one`);
    }
    if (this.unit !== undefined) return false;
    this.unit = spelling.unit;
    this.unitShownBy = `${quoted(text)} at ${place}`;
    return true;
  }

  private checkJoined({ spelling, text, place }: NumberCell): void {
    // 1,234 alone is refused later, unless another line shows the mark.
    const isAmbiguous = spelling.point > spelling.comma || spelling.point < spelling.comma;
    if (isAmbiguous || !/\d[, ]\d/.test(text)) return;
    this.mayBeJoined = false;
    const [mark, value] = Number.isNaN(spelling.point) ? ["comma", spelling.comma] : ["point", spelling.point];
    const columnFlags = /\d \d/.test(text) ? "--column and --delimiter space" : "--column";
    const advice = `If it has columns, pass ${columnFlags}; if not, --decimal-mark ${mark}`;
    this.warn(`${place}: the line ${quoted(text)} was read as the one number ${value}. ${advice}`);
  }

  /** A space is never inferred as a delimiter, so the row `12 200` arrives as one cell. */
  private checkSpaced(batch: RowBatch, row: number, { text, place }: NumberCell): void {
    if (!/\d \d/.test(text) || textOf(batch.text, batch.starts[row], batch.ends[row]) !== text) return;
    const doubt = `${quoted(text)} may be several cells, or one number with thousands`;
    throw new InputError(`${place}: ${doubt}. Pass --delimiter space for several, or ';' for one`);
  }

  /** Nothing tells `12,5` from two cells, until a header or a row has a comma that is part of no number. */
  private checkSplit(batch: RowBatch, row: number): void {
    const { text, starts, ends } = batch;
    const end = beforeLineEnd(text, ends[row]);
    let comma = starts[row];
    while (comma < end && text[comma] !== COMMA) comma++;
    if (comma === end) return;
    this.mayBeSplit = false;
    const whole = textOf(text, starts[row], end);
    const cells = whole.split(OTHER_DELIMITERS).map((cell) => cell.trim());
    const number = cells.find((cell) => cell.includes(",") && spellingOf(cell));
    const key = keyText(batch, row);
    if (!number || cells.includes(key) || cells.includes(`"${key}"`)) return;
    // Whoever asks for two columns, or for a later one by its number, knows that there are several.
    const { column = [], by, where } = this.options;
    if (cells.length === 1 && (by || where || Number(column[0]) > 1)) return;
    const doubt = `${quoted(number)} may be two cells, or one number with a decimal comma or thousands`;
    const other = OTHER_DELIMITERS.exec(whole)?.[0] ?? ";";
    throw new InputError(`${placeOf(batch, row)}: ${doubt}. Pass --delimiter ',' for two, or '${other}' for one`);
  }
}
