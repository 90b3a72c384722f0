/*
 * The stored value of a sketch that adds up: the sketch, and a ledger of who has added what. Both change in one write,
 * so whoever is unsure whether a write arrived can look. docs/formats/analytics.md specifies it.
 *
 *   length | sketch | writes | forgotten | n | n x (writer, sequence, age) | sweeps | m | m x (source, rows)
 */
import { type Bytes, type FieldReader, seal, uint64, unseal, varint } from "@pds/core";

/** A writer's own mark, and those of 64 others. */
const MOST_MARKS = 65;

/** The last write of one writer. */
interface Mark {
  readonly sequence: number;
  /** Its number among the value's writes, from 1. */
  readonly write: number;
}

export class Ledger {
  /** How many flushes have changed the value. */
  writes = 0;
  /** The number of the latest write whose mark has made way for another's. */
  forgotten = 0;
  /** By writer, the oldest first. */
  readonly marks = new Map<bigint, Mark>();
  /** How often finished loads have been taken out of `loads`. */
  sweeps = 0;
  /** By source: the value has all that the rows before this position gave it. */
  readonly loads = new Map<bigint, number>();

  mark(writer: bigint, sequence: number): void {
    this.marks.delete(writer);
    this.marks.set(writer, { sequence, write: ++this.writes });
    for (const [oldest, { write }] of this.marks) {
      if (this.marks.size <= MOST_MARKS) break;
      this.marks.delete(oldest);
      this.forgotten = write;
    }
  }

  /** The stored value. */
  around(sketch: Uint8Array): Bytes {
    const { writes, forgotten, marks, sweeps, loads } = this;
    const parts = [varint(sketch.length), sketch, varint(writes), varint(forgotten), varint(marks.size)];
    for (const [writer, { sequence, write }] of marks) {
      parts.push(uint64(writer), varint(sequence), varint(writes - write));
    }
    parts.push(varint(sweeps), varint(loads.size));
    for (const [source, rows] of loads) parts.push(uint64(source), varint(rows));
    return seal("CounterValue", undefined, parts);
  }

  static decode(reader: FieldReader): Ledger {
    const ledger = new Ledger();
    ledger.writes = reader.varint();
    ledger.forgotten = reader.varint();
    let previous = ledger.forgotten;
    for (let left = reader.varint(); left > 0; left--) {
      const writer = reader.uint64();
      const mark = { sequence: reader.varint(), write: ledger.writes - reader.varint() };
      reader.expect(mark.write > previous && !ledger.marks.has(writer), "mark");
      ledger.marks.set(writer, mark);
      previous = mark.write;
    }
    reader.expect(previous === ledger.writes, "count of writes");
    ledger.sweeps = reader.varint();
    for (let left = reader.varint(); left > 0; left--) ledger.loads.set(reader.uint64(), reader.varint());
    reader.expectEnd();
    return ledger;
  }
}

/** A stored value's sketch, and a reader at its ledger, which most questions never need. */
export function splitValue(value: Uint8Array): { sketch: Uint8Array; rest: FieldReader } {
  const rest = unseal(value, "CounterValue", undefined);
  return { sketch: rest.bytes(rest.varint()), rest };
}
