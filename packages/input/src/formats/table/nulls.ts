import { hasAt } from "../../bytes/ascii";

/** What databases write for no value. In quotes they are text. */
export const NULLS = ["\\N", "NULL"];

const [SHORT, LONG] = NULLS.map((text) => Buffer.from(text));

export function isNull(bytes: Buffer, start: number, end: number): boolean {
  const length = end - start;
  return length === SHORT.length ? hasAt(bytes, start, SHORT) : length === LONG.length && hasAt(bytes, start, LONG);
}
