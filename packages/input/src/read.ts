// The way in: files become batches of rows, whatever their format.

import { LINE_FEED } from "./bytes/ascii";
import { isSilent } from "./bytes/waiting";
import { locate } from "./errors";
import { type Evidence, openReader, SAMPLE_BYTES } from "./formats/choice";
import type { FormatReader, RowSink } from "./formats/format-reader";
import { isParquet, readParquet } from "./formats/parquet/parquet-reader";
import { Source } from "./formats/source";
import { leavesOut } from "./formats/unended";
import { type InputOptions, type Listener, type Needs, wantedColumns } from "./options";
import { Omissions } from "./rows/omissions";
import type { RowBatch } from "./rows/row-batch";
import { RowCollector } from "./rows/row-collector";
import { type Passage, readPassages } from "./text/passages";
import { TimeColumn } from "./values/times/time-column";

/** A batch of this much text stays in the processor's cache, and its strings die young. */
const BATCH_BYTES = 2 ** 16;

/** How long a pipe may be silent, in milliseconds, before the lines that have come are judged by themselves. */
const PATIENCE = 250;

function* readInPieces(reader: FormatReader, { bytes, followsMark }: Passage): Iterable<void> {
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = bytes.indexOf(LINE_FEED, Math.min(start + BATCH_BYTES, bytes.length - 1)) + 1;
    reader.read({ bytes: bytes.subarray(start, end), followsMark: followsMark && start === 0 });
    yield;
  }
}

interface Opening {
  reader: FormatReader;
  /** The passages that were read to choose it. */
  held: Passage[];
  /** The next one, if it has been asked for. */
  next: Promise<IteratorResult<Passage>> | undefined;
}

/** Reads until the format is clear. */
async function open(passages: AsyncIterator<Passage>, source: Source, sink: RowSink): Promise<Opening> {
  const held: Passage[] = [];
  let sample = "";
  /** A joined file may be laid out differently, so the sample ends at its byte order mark. */
  let isWhole = false;
  const attempt = (evidence: Evidence): FormatReader | undefined => openReader(source, sink, sample, evidence);
  for (;;) {
    const next = passages.next();
    const onSilence = held.length > 0 && (await isSilent(next, PATIENCE)) && attempt("paused");
    if (onSilence) return { reader: onSilence, held, next };
    const { done, value } = await next;
    if (!done) {
      held.push({ ...value, bytes: Buffer.from(value.bytes) });
      isWhole = value.followsMark && sample.trim() !== "";
      if (!isWhole) sample += value.bytes.toString("latin1", 0, SAMPLE_BYTES);
    }
    const reader = attempt(done || isWhole ? "whole" : "growing");
    if (reader) return { reader, held, next: undefined };
  }
}

/** Gives rows to the collector, and yields after each batch of them. */
async function* readText(
  source: Source,
  needs: Needs,
  collector: RowCollector,
  listener: Listener,
): AsyncIterable<void> {
  const passages = readPassages(source.path, source.options, listener)[Symbol.asyncIterator]();
  const { reader, held, next } = await open(passages, source, collector);
  async function* read(passage: Passage): AsyncIterable<void> {
    const isLeft = passage.isUnended && (await leavesOut(passage.bytes, source, reader, needs));
    if (!isLeft) yield* readInPieces(reader, passage);
  }
  try {
    for (const passage of held.splice(0)) yield* read(passage);
    for (let step = await (next ?? passages.next()); !step.done; step = await passages.next()) {
      yield* read(step.value);
    }
    reader.finish();
  } catch (error) {
    throw locate(error, source.path, reader.line);
  }
  yield;
  if (reader.advice) collector.omissions.addLog(reader.advice, collector.fields);
}

/** The rows that have a key and all that is needed. The others are counted in one warning at the end. */
export async function* readRows(
  paths: readonly string[],
  options: InputOptions,
  needs: Needs,
  listener: Listener,
): AsyncIterable<RowBatch> {
  const wanted = wantedColumns(options, needs);
  const omissions = new Omissions(wanted);
  for (const path of paths) {
    const source = new Source(path, wanted, options, listener.warn);
    const collector = new RowCollector(source, needs, omissions, needs.time && new TimeColumn(needs.time, source));
    // Where its lines are needed, Parquet is refused as what is not text.
    const isColumnar = (options.column || needs.entries) && !needs.text && (await isParquet(path));
    if (isColumnar) await collector.batch.entries?.noteWholeFile();
    const batches = isColumnar ? readParquet(source, collector) : readText(source, needs, collector, listener);
    for await (const _ of batches) {
      yield collector.batch;
      collector.batch.clear();
    }
  }
  const scope = needs.entries && ", for the figures that need it";
  omissions.report(listener.warn, needs.text === "all" ? "kept" : "skipped", scope);
}
