import { beforeLineEnd } from "../bytes/ascii";
import { Fields, type RowSink } from "../formats/format-reader";
import type { Source } from "../formats/source";
import type { Needs } from "../options";
import { type ByteText, quoted } from "../text/byte-text";
import { EntryList } from "./entries";
import { appendValues, closeKept, foldCase } from "./keys";
import type { Omissions } from "./omissions";
import { refuseRoundedId } from "./rounded-ids";
import { RowBatch } from "./row-batch";
import { Selection } from "./selection";

/** Reads the time in a span of bytes, on a line. */
export interface TimeParser {
  read(bytes: Buffer, start: number, end: number, line: number): number;
}

/** Makes keys, groups and times of the fields that one file's reader finds. */
export class RowCollector implements RowSink {
  readonly fields: Fields;
  readonly batch: RowBatch;
  readonly omissions: Omissions;
  private readonly source: Source;
  private readonly needs: Needs;
  private readonly times: TimeParser | undefined;
  private readonly selection: Selection | undefined;
  private readonly ignoresCase: boolean;
  private readonly keyCount: number;
  private readonly groupCount: number;

  constructor(source: Source, needs: Needs, omissions: Omissions, times?: TimeParser) {
    const { options } = source;
    this.source = source;
    this.needs = needs;
    this.omissions = omissions;
    this.times = times;
    this.batch = new RowBatch(source);
    if (needs.entries) this.batch.entries = new EntryList(source, needs.by?.length ?? 0, needs.entries);
    this.fields = new Fields(source.wanted.length);
    this.selection = options.where || options.null ? new Selection(options) : undefined;
    this.ignoresCase = options.ignoreCase === true;
    this.keyCount = options.column?.length ?? 0;
    this.groupCount = needs.by?.length ?? 0;
  }

  begin(text: Buffer): void {
    this.batch.text = text;
  }

  addHeader(text: ByteText): void {
    this.batch.asides.push({ row: this.batch.count, text, isHeader: true });
  }

  addRow(start: number, end: number, line: number): boolean {
    const { batch, fields, keyCount, groupCount, needs, selection } = this;
    this.omissions.firstRow ??= this.source.place(line);
    batch.entries?.noteFirstRow(batch.text, start, end);
    selection?.clearNulls(fields);
    const lacking = this.firstLacking();
    if (selection && !selection.takes(fields)) {
      if (fields.isMisfit && selection.lacksField(fields)) this.omissions.addMisfit(this.source.place(line));
      return false;
    }
    this.omissions.hasMatches = true;
    const timeIndex = keyCount + groupCount;
    if (batch.entries && fields.has(timeIndex)) batch.entries.add(batch, fields, start, end, line, this.timeOn(line));
    if (lacking >= 0) return this.omit(start, end, line, quoted(this.source.wanted[lacking].name));
    // Without a column, such a command wants only the entries, and not whole rows as keys.
    if (keyCount === 0 && batch.entries) return true;
    if (keyCount === 0 && selection?.isNull(batch.text, start, beforeLineEnd(batch.text, end))) {
      return this.omit(start, end, line, "a value");
    }
    for (let index = needs.numbers ? keyCount : 0; index < keyCount + groupCount; index++) {
      refuseRoundedId(fields.buffers[index], fields.starts[index], fields.ends[index], this.source.wanted[index]);
    }
    const row = batch.count;
    batch.starts[row] = start;
    batch.ends[row] = end;
    batch.lines[row] = line;
    if (needs.numbers) batch.isNumber[row] = fields.isNumber[0];
    if (this.times) batch.times[row] = this.timeOn(line);
    if (groupCount > 0) {
      appendValues(batch.groups, fields, keyCount, groupCount);
      closeKept(batch.groups, "the value of --by");
    }
    if (keyCount > 0) appendValues(batch.keys, fields, 0, keyCount);
    else batch.keys.append(batch.text, start, beforeLineEnd(batch.text, end));
    if (this.ignoresCase && !foldCase(batch.keys)) {
      this.source.warn("case", line, "--ignore-case leaves text that is not UTF-8 as it is. Pass --encoding");
    }
    if (needs.keepsKeys) closeKept(batch.keys, "the item");
    else batch.keys.close();
    return true;
  }

  private timeOn(line: number): number {
    const { buffers, starts, ends } = this.fields;
    const index = this.keyCount + this.groupCount;
    return (this.times as TimeParser).read(buffers[index], starts[index], ends[index], line);
  }

  /** The wanted field for want of which the row is left out, or -1. A key of several columns needs only one of them. */
  private firstLacking(): number {
    const { fields, keyCount } = this;
    const { found } = this.omissions;
    const neededCount = keyCount + this.groupCount + (this.times ? 1 : 0);
    let lacking = -1;
    let hasKey = keyCount === 0;
    for (let index = found.length - 1; index >= 0; index--) {
      if (fields.has(index)) {
        found[index] = 1;
        if (index < keyCount) hasKey = true;
      } else if (index >= keyCount && index < neededCount) {
        lacking = index;
      }
    }
    return hasKey ? lacking : 0;
  }

  private omit(start: number, end: number, line: number, lacking: string): false {
    const { batch, omissions } = this;
    if (omissions.count++ === 0) omissions.first = `${this.source.place(line)} lacks ${lacking}`;
    if (this.needs.text === "all") {
      batch.asides.push({ row: batch.count, text: batch.text.toString("latin1", start, end), isHeader: false });
    }
    return false;
  }
}
