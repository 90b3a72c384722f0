import { type RecordScanner, UNFINISHED } from "./scanner";

/** The start of a record that goes on past its passage. It is scanned again only when its end has come, so time stays linear. */
export class UnfinishedRecord {
  length = 0;
  private parts: Buffer[] = [];
  /** Bytes that put a scanner in the state in which the parts leave it. */
  private opening: Buffer = Buffer.alloc(0);

  /** Keeps bytes that `scanner` has just found unfinished. */
  keep(bytes: Buffer, scanner: RecordScanner): void {
    this.parts.push(Buffer.from(bytes));
    this.length += bytes.length;
    // The filler makes the next passage the middle of a cell, and not its start.
    this.opening = Buffer.from(`${scanner.endsInQuotes ? scanner.style.quote : ""}\0`, "latin1");
  }

  /** The record's start and these bytes together, or undefined if it goes on past them too. */
  continueWith(bytes: Buffer, scanner: RecordScanner): Buffer | undefined {
    if (this.length === 0) return bytes;
    if (scanner.scan(Buffer.concat([this.opening, bytes]), 0, false) !== UNFINISHED) return this.take(bytes);
    this.keep(bytes, scanner);
    return undefined;
  }

  take(...more: Buffer[]): Buffer {
    const whole = Buffer.concat([...this.parts, ...more]);
    this.parts = [];
    this.length = 0;
    return whole;
  }
}
