import { hasAt } from "../bytes/ascii";
import type { Fields } from "../formats/format-reader";
import type { Condition, InputOptions } from "../options";
import { decode } from "../text/byte-text";

function equals(bytes: Buffer, start: number, end: number, text: Buffer): boolean {
  return end - start === text.length && hasAt(bytes, start, text);
}

type Test = (bytes: Buffer, start: number, end: number) => boolean;

function testOf({ expected, isNegated }: Condition): Test {
  if (expected instanceof RegExp)
    return (bytes, start, end) => expected.test(decode(bytes.toString("latin1", start, end))) !== isNegated;
  const text = Buffer.from(expected);
  return (bytes, start, end) => equals(bytes, start, end, text) !== isNegated;
}

/** What the user says of the values, in any format: which are none, and which rows to take. */
export class Selection {
  private readonly nulls: Buffer[];
  private readonly conditions: Test[];

  constructor({ null: nulls = [], where = [] }: InputOptions) {
    this.nulls = nulls.map((text) => Buffer.from(text));
    this.conditions = where.map(testOf);
  }

  isNull(bytes: Buffer, start: number, end: number): boolean {
    return this.nulls.some((text) => equals(bytes, start, end, text));
  }

  clearNulls(fields: Fields): void {
    const { buffers, starts, ends } = fields;
    for (let i = 0; i < buffers.length; i++) if (this.isNull(buffers[i], starts[i], ends[i])) fields.clear(i);
  }

  lacksField(fields: Fields): boolean {
    const first = fields.buffers.length - this.conditions.length;
    return this.conditions.some((_, i) => !fields.has(first + i));
  }

  /** The conditions' fields are the last. */
  takes({ buffers, starts, ends }: Fields): boolean {
    const first = buffers.length - this.conditions.length;
    return this.conditions.every((test, i) => test(buffers[first + i], starts[first + i], ends[first + i]));
  }
}
