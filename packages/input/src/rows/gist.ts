import { viewOf } from "@pds/core";
import type { Fields } from "../formats/format-reader";

const WORD = 4;
const FACTOR = 0x9e3779b1;

/** Makes a weak hash of a row's text without its time. */
export class Gister {
  private text: Buffer = Buffer.alloc(0);
  private view = viewOf(this.text);

  gistOf(text: Buffer, start: number, end: number, { buffers, starts, ends }: Fields, time: number): number {
    if (text !== this.text) [this.text, this.view] = [text, viewOf(text)];
    let timeStart = starts[time];
    if (buffers[time] !== text) {
      const found = text.subarray(start, end).indexOf(buffers[time].subarray(starts[time], ends[time]));
      timeStart = found < 0 ? end : start + found;
    }
    return this.mix(this.mix(0, start, timeStart), timeStart + ends[time] - starts[time], end);
  }

  private mix(seed: number, start: number, end: number): number {
    const { view } = this;
    const length = Math.max(0, end - start);
    let hash = Math.imul(seed ^ length, FACTOR);
    if (length < WORD) {
      for (let at = start; at < end; at++) hash = Math.imul(hash ^ view.getUint8(at), FACTOR);
      return hash;
    }
    for (let at = start; at < end - WORD; at += WORD)
      hash = Math.imul(hash ^ view.getInt32(at, true), FACTOR) ^ (hash >>> 15);
    return hash ^ view.getInt32(end - WORD, true);
  }
}
