import { existsSync } from "node:fs";
import { BloomFilter, ScalableBloomFilter } from "@pds/bloom";
import { InputError } from "@pds/input";
import { coalesce } from "../coalesce";
import { fromOptions } from "../errors";
import { checkDestination, replaceFile } from "../files";
import { type Wanted, withoutLineEnd } from "../formats/reader";
import { lock } from "../lock";
import { syncOutput, tell, write } from "../output";
import { chunksOf, type FormatOptions, inputsOf, isWholeLines, readRows } from "../rows";
import { openSaved } from "../saved";
import { type ByteText, toItem } from "../text";

export interface DedupOptions extends FormatOptions {
  column?: string;
  errorRate?: number;
  capacity?: number;
  state?: string;
}

type Filter = BloomFilter | ScalableBloomFilter;

/** A large filter is read through once for each batch, so larger ones are faster. */
const BATCH_BYTES = 2 ** 22;

function newFilter({ capacity, errorRate = 1e-6 }: DedupOptions): Filter {
  return fromOptions(() =>
    capacity === undefined
      ? new ScalableBloomFilter({ errorRate, initialCapacity: 100_000 })
      : new BloomFilter({ capacity, errorRate }),
  );
}

async function openState(path: string, { capacity, errorRate }: DedupOptions): Promise<Filter> {
  const { kind, structure } = await openSaved(path);
  if (!(structure instanceof BloomFilter || structure instanceof ScalableBloomFilter)) {
    throw new InputError(`${path}: it holds a ${kind}, not the state of a dedup`);
  }
  const savedCapacity = structure instanceof BloomFilter ? structure.capacity : undefined;
  if ((capacity ?? savedCapacity) !== savedCapacity || (errorRate ?? structure.errorRate) !== structure.errorRate) {
    const made = `--error-rate ${structure.errorRate} and ${savedCapacity ? `--capacity ${savedCapacity}` : "no --capacity"}`;
    throw new InputError(`${path}: it was made with ${made}. Leave those options out, or start a new state`);
  }
  return structure;
}

/** Gives the new lines of each chunk. All its lines go to the filter at once, which a large filter needs to be fast. */
function lineSifter(filter: Filter): (chunk: Buffer) => Buffer {
  // A line takes at least two bytes, and a chunk of over BATCH_BYTES is a single line. Unused pages cost no memory.
  const starts = new Int32Array(BATCH_BYTES / 2);
  const hashes = new Int32Array(2 * starts.length);
  return (chunk) => {
    let total = 0;
    filter.hasher.hashLines(chunk, (batch, count, spans, offset) => {
      hashes.set(batch.subarray(0, 2 * count), 2 * total);
      for (let i = 0; i < count; i++) starts[total + i] = offset + spans[2 * i];
      total += count;
    });
    const isNew = new Uint8Array(total);
    filter.addHashes(hashes, total, isNew);
    // The kept lines move to the front of the chunk.
    let kept = 0;
    for (let i = 0; i < total; i++) {
      if (isNew[i] === 0) continue;
      for (let at = starts[i], byte = 0; byte !== 10; ) {
        byte = chunk[at++];
        chunk[kept++] = byte;
      }
    }
    return chunk.subarray(0, kept);
  };
}

async function* newLines(paths: readonly string[], filter: Filter): AsyncIterable<Buffer> {
  const sift = lineSifter(filter);
  for (const path of paths) for await (const chunk of coalesce(chunksOf(path), BATCH_BYTES)) yield sift(chunk);
}

async function* newRows(
  paths: readonly string[],
  wanted: readonly Wanted[],
  options: DedupOptions,
  filter: Filter,
): AsyncIterable<Buffer> {
  let printedHeader: ByteText | undefined;
  for await (const { header, rows } of readRows(paths, wanted, options)) {
    // A later file's header is printed only if it differs, since its rows would not fit the earlier one.
    if (header !== undefined && withoutLineEnd(header) !== printedHeader) {
      printedHeader = withoutLineEnd(header);
      yield Buffer.from(header, "latin1");
    }
    const isNew = filter.addEach(rows.map(({ values, raw }) => toItem(values[0] ?? withoutLineEnd(raw))));
    yield Buffer.from(rows.map(({ raw }, i) => (isNew[i] ? raw : "")).join(""), "latin1");
  }
}

export async function dedup(files: readonly string[], options: DedupOptions): Promise<void> {
  const wanted = options.column === undefined ? [] : [{ option: "--column", name: options.column }];
  const isPlain = isWholeLines(wanted, options);
  const paths = inputsOf(files);
  const state = options.state === undefined ? undefined : checkDestination(options.state, paths);
  if (state) await lock(state);
  const filter = state && existsSync(state) ? await openState(state, options) : newFilter(options);

  let hasWarned = false;
  for await (const output of isPlain ? newLines(paths, filter) : newRows(paths, wanted, options, filter)) {
    await write(output);
    const { overCapacity, capacity } = filter.stats();
    if (overCapacity && !hasWarned) {
      tell(
        `warning: the filter is past its capacity of ${capacity}, so it drops new lines more often than --error-rate says`,
      );
    }
    hasWarned ||= overCapacity;
  }
  // Only a run that wrote everything gets here. Any other leaves the state as it was, and can simply be repeated.
  if (state) {
    syncOutput();
    replaceFile(state, filter.toBytes());
  }
}
