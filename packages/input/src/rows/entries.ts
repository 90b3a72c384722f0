import { createHash } from "node:crypto";
import { beforeLineEnd } from "../bytes/ascii";
import { readBytes } from "../bytes/chunks";
import type { Fields } from "../formats/format-reader";
import type { Source } from "../formats/source";
import type { Wanted } from "../options";
import { ByteList } from "./byte-list";
import { Gister } from "./gist";
import { appendValues, closeKept, foldCase } from "./keys";
import { refuseRoundedId } from "./rounded-ids";
import { type Entries, RowBatch } from "./row-batch";

export class EntryList implements Entries {
  origin = "";
  readonly identities = new ByteList();
  hasText = true;
  readonly gists: number[] = [];
  readonly times: number[] = [];
  readonly lines: number[] = [];
  readonly groups = new ByteList();
  readonly columns: RowBatch[];
  private readonly gister = new Gister();
  private readonly source: Source;
  private readonly groupCount: number;
  private readonly wanted: readonly Wanted[];
  /** Where the fields of the groups start. The time's follows them, and then the columns'. */
  private readonly firstGroup: number;

  constructor(source: Source, groupCount: number, wanted: readonly Wanted[]) {
    this.source = source;
    this.groupCount = groupCount;
    this.wanted = wanted;
    this.firstGroup = source.options.column?.length ?? 0;
    this.columns = wanted.map(() => new RowBatch(source));
  }

  get count(): number {
    return this.identities.count;
  }

  noteFirstRow(text: Buffer, start: number, end: number): void {
    this.origin ||= createHash("sha256")
      .update(text.subarray(start, beforeLineEnd(text, end)))
      .digest("hex");
  }

  async noteWholeFile(): Promise<void> {
    const hash = createHash("sha256");
    for await (const chunk of readBytes(this.source.path)) hash.update(chunk);
    this.origin = hash.digest("hex");
    this.hasText = false;
  }

  add({ text, asides }: RowBatch, fields: Fields, start: number, end: number, line: number, time: number): void {
    const row = this.count;
    if (end > start) this.identities.append(text, start, beforeLineEnd(text, end));
    else for (const digit of `${line}`) this.identities.appendByte(Number(digit));
    this.identities.close();
    const timeField = this.firstGroup + this.groupCount;
    if (this.hasText) this.gists[row] = this.gister.gistOf(text, start, end, fields, timeField);
    this.times[row] = time;
    this.lines[row] = line;
    this.addGroup(fields);
    for (let i = 0; i < this.columns.length; i++) {
      const column = this.columns[i];
      column.text = text;
      column.asides = asides;
      column.starts[row] = start;
      column.ends[row] = end;
      column.lines[row] = line;
      this.addCell(column, this.wanted[i], fields, timeField + 1 + i);
    }
  }

  clear(): void {
    this.identities.clear();
    this.groups.clear();
    for (const column of this.columns) column.clear();
  }

  private addGroup(fields: Fields): void {
    const { firstGroup, groupCount } = this;
    let hasAll = true;
    for (let index = firstGroup; index < firstGroup + groupCount; index++) {
      hasAll &&= fields.has(index);
      refuseRoundedId(fields.buffers[index], fields.starts[index], fields.ends[index], this.source.wanted[index]);
    }
    if (hasAll) appendValues(this.groups, fields, firstGroup, groupCount);
    closeKept(this.groups, "the value of --by");
  }

  private addCell({ keys, isNumber }: RowBatch, wanted: Wanted, fields: Fields, index: number): void {
    isNumber[keys.count] = fields.isNumber[index];
    appendValues(keys, fields, index, 1);
    if (wanted.option !== "--top") {
      keys.close();
      return;
    }
    refuseRoundedId(fields.buffers[index], fields.starts[index], fields.ends[index], wanted);
    if (this.source.options.ignoreCase) foldCase(keys);
    closeKept(keys, "the value of --top");
  }
}
