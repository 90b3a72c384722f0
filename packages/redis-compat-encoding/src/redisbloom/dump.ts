/*
 * What BF.SCANDUMP gives and BF.LOADCHUNK takes. The first chunk, at iterator 1, is a header, little-endian and unpadded:
 *
 *   u64 items | u32 layers | u32 options | u32 expansion
 *   for each layer: u64 bytes | u64 bits | u64 items | f64 error | f64 bitsPerEntry | u32 hashes | u64 entries | u8 log2Bits
 *
 * The layers' bytes follow in chunks that never span two layers. A chunk's iterator is 1 + the layer bytes up to its end.
 */
import {
  allocateBytes,
  checkCollection,
  checkStoredBytes,
  copyBytes,
  corrupt,
  describe,
  pdsError,
  sum,
  viewOf,
} from "@pds/core";
import { BloomLayer, hashesFor, type LayerHeader, MAX_LAYER_BYTES } from "./layer";

/** One reply of BF.SCANDUMP, and the arguments of one BF.LOADCHUNK. */
export interface RedisBloomChunk {
  iterator: number;
  data: Uint8Array;
}

/** All that a dump holds. */
export interface FilterContents {
  readonly layers: BloomLayer[];
  readonly expansion: number;
  readonly nonScaling: boolean;
}

const FILTER_HEADER_SIZE = 20;
const LAYER_HEADER_SIZE = 53;
const CHUNK_SIZE = 2 ** 24;
/** The flags for sizes that are not rounded to a power of two, and for 64-bit hashing. */
const CURRENT_OPTIONS = 5;
const NON_SCALING = 8;
/** What the smallest positive double needs as an error rate. */
const MAX_HASHES = 1075;

export function sumOf(headers: readonly LayerHeader[], field: "items" | "entries" | "bytes"): number {
  return sum(headers, (header) => header[field]);
}

export function writeDump({ layers, expansion, nonScaling }: FilterContents): RedisBloomChunk[] {
  const headers = layers.map(({ header }) => header);
  const data = allocateBytes(FILTER_HEADER_SIZE + LAYER_HEADER_SIZE * layers.length);
  const view = viewOf(data);
  const setCount = (at: number, count: number): void => view.setBigUint64(at, BigInt(count), true);
  setCount(0, sumOf(headers, "items"));
  view.setUint32(8, layers.length, true);
  view.setUint32(12, CURRENT_OPTIONS | (nonScaling ? NON_SCALING : 0), true);
  view.setUint32(16, expansion, true);
  headers.forEach((header, i) => {
    const at = FILTER_HEADER_SIZE + LAYER_HEADER_SIZE * i;
    setCount(at, header.bytes);
    setCount(at + 8, 8 * header.bytes);
    setCount(at + 16, header.items);
    view.setFloat64(at + 24, header.error, true);
    view.setFloat64(at + 32, header.bitsPerEntry, true);
    view.setUint32(at + 40, header.hashes, true);
    setCount(at + 44, header.entries);
  });

  const chunks: RedisBloomChunk[] = [{ iterator: 1, data }];
  let iterator = 1;
  for (const layer of layers) {
    for (let at = 0; at < layer.data.length; at += CHUNK_SIZE) {
      const part = copyBytes(layer.data.subarray(at, at + CHUNK_SIZE));
      iterator += part.length;
      chunks.push({ iterator, data: part });
    }
  }
  return chunks;
}

function expect(condition: boolean, fault: string): void {
  if (!condition) throw corrupt(`The RedisBloom dump is damaged: ${fault}.`);
}

function expectCurrent(condition: boolean, found: string): void {
  if (condition) return;
  throw pdsError(
    "PDS_UNSUPPORTED_VERSION",
    `The dump has ${found}; only 64-bit filters of current RedisBloom can be read.`,
  );
}

function readLayerHeader(view: DataView, at: number): LayerHeader {
  const count = (offset: number): number => Number(view.getBigUint64(at + offset, true));
  const bytes = count(0);
  const bits = count(8);
  const items = count(16);
  const error = view.getFloat64(at + 24, true);
  const bitsPerEntry = view.getFloat64(at + 32, true);
  const hashes = view.getUint32(at + 40, true);
  const entries = count(44);
  expectCurrent(view.getUint8(at + 52) === 0, "power-of-two sizes");
  expect(
    bytes >= 1 && bytes <= MAX_LAYER_BYTES && bits === 8 * bytes,
    `a layer claims ${bytes} bytes and ${bits} bits`,
  );
  expect(hashes >= 1 && hashes <= MAX_HASHES && hashes === hashesFor(bitsPerEntry), `a layer claims ${hashes} hashes`);
  expect(error > 0 && error < 1, `a layer claims an error rate of ${error}`);
  expect(
    entries >= 1 && items <= entries && Number.isSafeInteger(entries) && Math.floor(entries * bitsPerEntry) <= bits,
    `a layer of ${bits} bits claims ${items} items of ${entries}`,
  );
  return { bytes, error, bitsPerEntry, hashes, entries, items };
}

function layersClaimedBy(data: Uint8Array): number {
  return data.length >= FILTER_HEADER_SIZE ? viewOf(data).getUint32(8, true) : 0;
}

function readHeader(data: Uint8Array): Omit<FilterContents, "layers"> & { headers: LayerHeader[] } {
  const view = viewOf(data);
  const layers = layersClaimedBy(data);
  expect(
    layers >= 1 && data.length === FILTER_HEADER_SIZE + LAYER_HEADER_SIZE * layers,
    `its header of ${data.length} bytes claims ${layers} layers (it is other data, or was decoded as UTF-8 text)`,
  );
  const options = view.getUint32(12, true);
  expectCurrent((options & ~NON_SCALING) === CURRENT_OPTIONS, `options ${options}`);
  const nonScaling = options !== CURRENT_OPTIONS;
  const expansion = view.getUint32(16, true);
  // Any size passes: RedisBloom 2 has no limit like that of later versions.
  expect(nonScaling || expansion > 0, `it claims an expansion of ${expansion}`);
  const headers = Array.from({ length: layers }, (_, i) =>
    readLayerHeader(view, FILTER_HEADER_SIZE + LAYER_HEADER_SIZE * i),
  );
  expect(Number(view.getBigUint64(0, true)) === sumOf(headers, "items"), "its layers' items do not add up");
  return { headers, expansion, nonScaling };
}

function checkChunk(chunk: RedisBloomChunk): RedisBloomChunk {
  // Clients differ in how they return an integer reply.
  const isNumeric = ["number", "bigint", "string"].includes(typeof chunk?.iterator);
  if (!isNumeric) throw new TypeError(`A chunk must be { iterator, data }, got ${describe(chunk)}.`);
  const iterator = Number(chunk.iterator);
  if (iterator === 0 && !chunk.data?.length) return { iterator, data: new Uint8Array(0) };
  return { iterator, data: checkStoredBytes("A chunk's data", chunk.data) };
}

/** Every chunk is checked before a layer is allocated, so a header cannot ask for more memory than the dump has. */
export function readDump(source: Iterable<RedisBloomChunk>): FilterContents {
  checkCollection("chunks", source);
  const [first, ...chunks] = Array.from(source, checkChunk);
  if (chunks.at(-1)?.iterator === 0 && chunks.at(-1)?.data.length === 0) chunks.pop();
  expect(first?.iterator === 1, "it does not start with the header, at iterator 1");
  const { headers, ...settings } = readHeader(first.data);

  let next = 0;
  let iterator = 1;
  const partsOfLayers = headers.map(({ bytes }) => {
    const parts: Uint8Array[] = [];
    const end = iterator + bytes;
    while (iterator < end) {
      const chunk = chunks[next++];
      expect(chunk !== undefined, `a chunk is missing after iterator ${iterator}`);
      iterator += chunk.data.length;
      expect(
        chunk.iterator === iterator && iterator <= end && chunk.data.length > 0,
        `at iterator ${chunk.iterator} a chunk is missing, repeated, out of order or of the wrong size`,
      );
      parts.push(chunk.data);
    }
    return parts;
  });
  expect(next === chunks.length, "a chunk is repeated or left over after the last layer");

  const layers = headers.map((header, i) => {
    const layer = new BloomLayer(header);
    let at = 0;
    for (const part of partsOfLayers[i]) {
      layer.data.set(part, at);
      at += part.length;
    }
    return layer;
  });
  return { layers, ...settings };
}

/** The chunks again, for `readDump` to check, of a dump whose data was joined end to end. */
export function splitDump(joined: Uint8Array): RedisBloomChunk[] {
  const headerSize = FILTER_HEADER_SIZE + LAYER_HEADER_SIZE * layersClaimedBy(joined);
  const chunks = [{ iterator: 1, data: joined.subarray(0, headerSize) }];
  let end = headerSize;
  for (const { bytes } of readHeader(chunks[0].data).headers) {
    const start = end;
    end += bytes;
    chunks.push({ iterator: 1 + end - headerSize, data: joined.subarray(start, end) });
  }
  expect(end === joined.length, `it has ${joined.length} bytes, where its header needs ${end}`);
  return chunks;
}
