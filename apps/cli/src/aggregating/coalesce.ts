import { isSilent } from "@pds/input";

/** How long the source may be silent before what has come is passed on. */
const PATIENCE = 10;

/** Joins chunks into ones of up to `size` bytes, without keeping a live pipe's lines waiting. Each is valid until the next. */
export async function* coalesce(chunks: AsyncIterable<Buffer>, size: number): AsyncIterable<Buffer> {
  const iterator = chunks[Symbol.asyncIterator]();
  const joined = Buffer.allocUnsafeSlow(size);
  let length = 0;
  function take(): Buffer {
    const ready = joined.subarray(0, length);
    length = 0;
    return ready;
  }
  for (;;) {
    const next = iterator.next();
    if (length > 0 && (await isSilent(next, PATIENCE))) yield take();
    const { done, value } = await next;
    if (length > 0 && (done || length + value.length > size)) yield take();
    if (done) return;
    if (value.length > size) yield value;
    else length += value.copy(joined, length);
  }
}
