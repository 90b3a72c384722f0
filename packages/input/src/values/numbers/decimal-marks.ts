import { InputError } from "../../errors";
import { quoted } from "../../text/byte-text";
import type { DecimalMark, Spelling } from "../../text/numerals";

/** A cell that spells a number. */
export interface NumberCell {
  spelling: Spelling;
  text: string;
  /** Its file and line. */
  place: string;
  line: number;
  group: number;
}

export interface MarkOptions {
  decimalMark?: DecimalMark;
  /** The numbers should be whole, so 15.000 is no likelier to have a fraction than thousands. */
  isWhole?: boolean;
}

export type NumberSink = (group: number, value: number, line: number) => void;

/** How many ambiguous cells may wait for one that is not. */
const MOST_WAITING = 10_000;

const FLAGS = "Pass --decimal-mark point or --decimal-mark comma";

/** Finds one file's decimal mark: that of its first number that has only one reading. Those before it wait. */
export class DecimalMarks {
  /** Undefined until it is known. */
  mark: DecimalMark | undefined;
  private shownBy = "";
  /** A cell such as 1.234.567, which suggests a decimal comma, but may be a stray address or version. */
  private hint: NumberCell | undefined;
  private readonly waiting: NumberCell[] = [];
  private readonly isWhole: boolean;
  private readonly take: NumberSink;
  private readonly warn: (message: string) => void;

  constructor({ decimalMark, isWhole = false }: MarkOptions, take: NumberSink, warn: (message: string) => void) {
    this.mark = decimalMark;
    this.isWhole = isWhole;
    this.take = take;
    this.warn = warn;
  }

  get isWaiting(): boolean {
    return this.waiting.length > 0;
  }

  add(cell: NumberCell): void {
    const { spelling, text, place, line, group } = cell;
    const only = Number.isNaN(spelling.comma) ? "point" : Number.isNaN(spelling.point) ? "comma" : undefined;
    if (only === "comma" && !this.mark && !text.includes(",")) {
      this.hint ??= cell;
      // It may be the total of those that wait, which is noticed only if it comes after them.
      if (this.waiting.length > 0) this.holdBack(cell);
      else this.take(group, spelling.comma, line);
      return;
    }
    if (only && !this.mark) this.settle(this.hint ? "comma" : only, this.hint ?? cell);
    if (only && only !== this.mark) {
      const clash = `${quoted(text)} needs a decimal ${only}, but ${this.shownBy} was read with a decimal ${this.mark}`;
      throw new InputError(`${place}: ${clash}. ${FLAGS}`);
    }
    if (this.mark || spelling.point === spelling.comma) this.take(group, spelling[this.mark ?? "point"], line);
    else this.holdBack(cell);
  }

  /** Decides without evidence. Programs everywhere write 1.234 for a fraction, but 1,234 is as likely one as the other. */
  finish(): void {
    const [first] = this.waiting;
    if (!first) return;
    const withComma = this.waiting.find(({ text }) => text.includes(","));
    const { spelling, text, place } = withComma ?? first;
    const doubt = `${place}: ${quoted(text)} is ${spelling.point} with a decimal point and ${spelling.comma} with a decimal comma`;
    const { hint } = this;
    if ((withComma || this.isWhole) && !hint) throw new InputError(`${doubt}. ${FLAGS}`);
    const mark = hint ? "comma" : "point";
    const reason = hint ? ` because of ${quoted(hint.text)} at ${hint.place}` : "";
    this.warn(`${doubt}, and was read as ${spelling[mark]}${reason}. ${FLAGS}`);
    this.settle(mark, hint ?? first);
  }

  private holdBack(cell: NumberCell): void {
    if (this.waiting.push(cell) === MOST_WAITING) this.finish();
  }

  private settle(mark: DecimalMark, { text, place }: NumberCell): void {
    this.mark = mark;
    this.shownBy = `${quoted(text)} at ${place}`;
    for (const { group, spelling, line } of this.waiting.splice(0)) this.take(group, spelling[mark], line);
  }
}
