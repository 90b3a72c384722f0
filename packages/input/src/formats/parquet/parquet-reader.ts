// Reads the wanted columns of a Parquet file, a row group at a time. A row's number from 1 stands for its line.

import { open, stat } from "node:fs/promises";
import { getHeapStatistics } from "node:v8";
import type { RowGroup, SchemaTree } from "hyparquet";
import { formatBytes } from "../../bytes/sizes";
import { InputError, locate, UsageError } from "../../errors";
import { quoted } from "../../text/byte-text";
import { findColumn } from "../columns";
import type { RowSink } from "../format-reader";
import type { Source } from "../source";
import { PARSERS, unmarkDecimal, type ValueType, valueTypeOf } from "./parquet-text";

/** The mark, and the first byte of the header that follows it, which no text has. */
const SIGNATURE = Buffer.from("PAR1\x15");

const BATCH_ROWS = 4096;

/** About the most heap that a decoded value takes, besides its own bytes. */
const VALUE_BYTES = 100;

/** Only a file can be read from its end, where Parquet says what it holds. */
export async function isParquet(path: string): Promise<boolean> {
  if (path === "-" || !(await stat(path)).isFile()) return false;
  const file = await open(path);
  try {
    return (await file.read(Buffer.alloc(SIGNATURE.length))).buffer.equals(SIGNATURE);
  } finally {
    await file.close();
  }
}

/** A struct's fields are columns, as `user.id`. A list or a map is one. */
function columnsIn({ children }: SchemaTree): SchemaTree[] {
  return children.flatMap((child) => {
    const { converted_type, logical_type, repetition_type } = child.element;
    const isStruct = child.children.length > 0 && !converted_type && !logical_type && repetition_type !== "REPEATED";
    return isStruct ? columnsIn(child) : child;
  });
}

interface Column extends ValueType {
  /** The name in the row, and then those in its structs. */
  path: string[];
}

function wantedIn({ path: file, wanted }: Source, schema: SchemaTree): Column[] {
  const all = columnsIn(schema);
  const names = all.map(({ path }) => path.join("."));
  return wanted.map((column) => {
    const { element, children, path } = all[findColumn(file, column, names)];
    if (children.length === 0 && element.repetition_type !== "REPEATED") return { path, ...valueTypeOf(element) };
    throw new UsageError(
      `${file}: ${column.option}: ${quoted(column.name)} holds lists or maps, and not single values`,
    );
  });
}

/** V8 ends a process that fills its heap with a fatal error, so a row group's size is checked first. */
function checkSize(path: string, { columns }: RowGroup, names: readonly string[]): void {
  const chunks = columns.flatMap(({ meta_data: chunk }) =>
    chunk && names.includes(chunk.path_in_schema[0]) ? chunk : [],
  );
  const bytes = chunks.reduce(
    (sum, chunk) => sum + Number(chunk.num_values) * VALUE_BYTES + Number(chunk.total_uncompressed_size),
    0,
  );
  if (bytes < getHeapStatistics().heap_size_limit / 2) return;
  const advice = "Write smaller ones, or raise NODE_OPTIONS=--max-old-space-size";
  throw new InputError(
    `${path}: a row group takes ${formatBytes(bytes)}, over the limit of half of Node's memory. ${advice}`,
  );
}

function valueAt(outer: unknown, path: readonly string[]): unknown {
  let value = outer;
  for (let depth = 1; depth < path.length; depth++)
    value = (value as Record<string, unknown> | undefined)?.[path[depth]];
  return value;
}

/** Gives rows to the sink, and yields after each batch of them. */
export async function* readParquet(source: Source, sink: RowSink): AsyncIterable<void> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetScan, parquetSchema } = await import("hyparquet");
  const { compressors } = await import("hyparquet-compressors");
  const { path } = source;
  function damaged(error: Error): never {
    throw new InputError(`${path}: the Parquet data is damaged, or of a kind that cannot be read (${error.message})`);
  }
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file).catch(damaged);
  const columns = wantedIn(source, parquetSchema(metadata));
  metadata.schema.forEach(unmarkDecimal);
  const names = columns.map((column) => column.path[0]);
  for (const group of metadata.row_groups) checkSize(path, group, names);
  const scan = await parquetScan({ file, metadata, columns: names, compressors, parsers: PARSERS }).catch(damaged);

  const { fields } = sink;
  for (const [field, { isNumber }] of columns.entries()) fields.isNumber[field] = isNumber;
  for (const range of scan.ranges) {
    const values = await Promise.all(names.map((column) => scan.readColumn({ ...range, column }))).catch(damaged);
    if (values.some(({ length }) => length !== range.rowEnd - range.rowStart)) damaged(new Error("rows are missing"));
    for (let row = range.rowStart; row < range.rowEnd; row++) {
      for (let field = 0; field < columns.length; field++) {
        const value = valueAt(values[field][row - range.rowStart], columns[field].path);
        fields.setText(field, value === null || value === undefined ? "" : columns[field].textOf(value));
      }
      try {
        sink.addRow(0, 0, row + 1);
      } catch (error) {
        throw locate(error, path, row + 1);
      }
      if ((row + 1) % BATCH_ROWS === 0) yield;
    }
    yield;
  }
}
