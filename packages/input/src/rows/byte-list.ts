import { viewOf } from "@pds/core";
import { doubled } from "../bytes/doubled";
import type { ByteText } from "../text/byte-text";

/** Up to this length a loop is faster than a call of Buffer's native copy. */
const MOST_LOOPED_BYTES = 128;
const WORD = 4;

/** Byte strings that lie end to end in one buffer, so that a row costs no object. The last may be still open. */
export class ByteList {
  bytes: Buffer = Buffer.allocUnsafeSlow(1024);
  ends = new Int32Array(256);
  count = 0;
  /** The bytes in use, the open item's included. */
  length = 0;
  private view = viewOf(this.bytes);
  /** What was last appended from, which is nearly always the same. */
  private source = this.bytes;
  private sourceView = this.view;

  startOf(index: number): number {
    return index === 0 ? 0 : this.ends[index - 1];
  }

  /** A view, valid until the list changes. */
  at(index: number): Buffer {
    return this.bytes.subarray(this.startOf(index), this.ends[index]);
  }

  textAt(index: number): ByteText {
    return this.bytes.toString("latin1", this.startOf(index), this.ends[index]);
  }

  /** Extends the open item. */
  append(source: Buffer, start: number, end: number): void {
    this.reserve(end - start + WORD);
    const { length } = this;
    this.length = length + end - start;
    if (end - start > MOST_LOOPED_BYTES || end + WORD > source.length) {
      source.copy(this.bytes, length, start, end);
      return;
    }
    if (source !== this.source) [this.source, this.sourceView] = [source, viewOf(source)];
    const { view, sourceView } = this;
    // The last word may take in bytes after the end, which the next item overwrites.
    for (let at = start; at < end; at += WORD) view.setInt32(length + at - start, sourceView.getInt32(at, true), true);
  }

  appendByte(byte: number): void {
    this.reserve(1);
    this.bytes[this.length++] = byte;
  }

  /** Ends the open item. */
  close(): void {
    if (this.count === this.ends.length) this.ends = doubled(this.ends);
    this.ends[this.count++] = this.length;
  }

  clear(): void {
    this.count = 0;
    this.length = 0;
  }

  private reserve(extra: number): void {
    if (this.length + extra <= this.bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(2 * (this.length + extra));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
    this.view = viewOf(larger);
  }
}
