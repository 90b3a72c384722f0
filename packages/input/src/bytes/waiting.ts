/** Whether `next` is still unsettled after this long. A busy source leaves no timer behind to hold the process. */
export async function isSilent(next: Promise<unknown>, milliseconds: number): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<boolean>((resolve) => {
    timer = setTimeout(resolve, milliseconds, true);
  });
  try {
    return await Promise.race([next.then(() => false), silence]);
  } finally {
    clearTimeout(timer);
  }
}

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
