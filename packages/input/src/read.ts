// The way in: files become batches of rows, whatever their format.

import { LINE_FEED } from "./bytes/ascii";
import { isSilent } from "./bytes/waiting";
import { nameOf } from "./errors";
import { type Evidence, openReader, SAMPLE_BYTES } from "./formats/choice";
import type { FormatReader } from "./formats/format-reader";
import { Source } from "./formats/source";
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

async function* passagesOf(path: string, { encoding }: InputOptions, listener: Listener): AsyncIterable<Passage> {
  const options = { encoding, warn: (message: string): void => listener.warn(`${nameOf(path)}:1: ${message}`) };
  for await (const passage of readPassages(path, options)) {
    listener.advance?.(passage.bytes.length);
    yield passage;
  }
}

/** Chunks of whole lines, for input that `isPlainLines`. Each is valid until the next. */
export async function* readPlainLines(path: string, options: InputOptions, listener: Listener): AsyncIterable<Buffer> {
  for await (const { bytes } of passagesOf(path, options, listener)) yield bytes;
}

function* inPieces({ bytes, followsMark }: Passage): Iterable<Passage> {
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = bytes.indexOf(LINE_FEED, Math.min(start + BATCH_BYTES, bytes.length - 1)) + 1;
    yield { bytes: bytes.subarray(start, end), followsMark: followsMark && start === 0 };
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
async function open(passages: AsyncIterator<Passage>, collector: RowCollector): Promise<Opening> {
  const held: Passage[] = [];
  let sample = "";
  /** A joined file may be laid out differently, so the sample ends at its byte order mark. */
  let isWhole = false;
  const attempt = (evidence: Evidence): FormatReader | undefined =>
    openReader(collector.source, collector, sample, evidence);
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

async function* batchesOf(collector: RowCollector, omissions: Omissions, listener: Listener): AsyncIterable<RowBatch> {
  const { batch, source } = collector;
  const passages = passagesOf(source.path, source.options, listener)[Symbol.asyncIterator]();
  const { reader, held, next } = await open(passages, collector);
  function* readPassage(passage: Passage): Iterable<RowBatch> {
    for (const piece of inPieces(passage)) {
      reader.read(piece);
      yield batch;
      batch.clear();
    }
  }
  for (const passage of held.splice(0)) yield* readPassage(passage);
  for (let step = await (next ?? passages.next()); !step.done; step = await passages.next()) {
    yield* readPassage(step.value);
  }
  reader.finish();
  yield batch;
  omissions.addFile(collector, reader);
}

/** The rows that have a key and all that the command needs. The others are counted in one warning at the end. */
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
    const times = needs.time && new TimeColumn(needs.time, source);
    yield* batchesOf(new RowCollector(source, needs, times), omissions, listener);
  }
  omissions.report(listener.warn);
}
