import type { ByteText, RowBatch } from "@pds/input";

/** Gives chosen rows as they came, under the headers that they need, and with any rows that have no key. */
export class RowPrinter {
  private header: ByteText | undefined;

  /** The bytes of the rows whose entry in `isChosen` is not 0. */
  print(batch: RowBatch, isChosen: Uint8Array): Buffer {
    const parts: Buffer[] = [];
    let first = 0;
    for (const { row, text, isHeader } of batch.asides) {
      if (row > first) parts.push(gather(batch, isChosen, first, row));
      first = row;
      // A later header is printed only if it differs, since its rows would not fit the earlier one.
      const header = text.replace(/\r?\n$/, "");
      if (!isHeader || header !== this.header) parts.push(Buffer.from(text, "latin1"));
      if (isHeader) this.header = header;
    }
    const rest = gather(batch, isChosen, first, batch.count);
    return parts.length === 0 ? rest : Buffer.concat([...parts, rest]);
  }
}

/** Moves the chosen rows from `first` up to `last` together, within the batch's own text. */
function gather({ text, starts, ends }: RowBatch, isChosen: Uint8Array, first: number, last: number): Buffer {
  const start = first < last ? starts[first] : 0;
  let end = start;
  for (let row = first; row < last; row++) {
    if (isChosen[row] === 0) continue;
    if (starts[row] !== end) text.copyWithin(end, starts[row], ends[row]);
    end += ends[row] - starts[row];
  }
  return text.subarray(start, end);
}
