import { InputError } from "../errors";
import { LINE_FEED } from "./ascii";
import { type Chunks, peek } from "./chunks";
import { gunzip } from "./gzip";
import { unzstd } from "./zstd";

/** Read as lines, these would give a plausible but meaningless answer. */
const NOT_TEXT: [signature: RegExp, advice: string][] = [
  [/^(504b0304|d0cf11e0)/, "it is a zip archive or a spreadsheet; unpack it or save it as CSV"],
  [/^5041523115/, "it is Parquet, which has no lines to count or print. Its rows are read by --column, from a file"],
  [/^fd377a58/, "it is compressed with xz; pipe it through xz -dc"],
  [/^425a683.314159/, "it is compressed with bzip2; pipe it through bzip2 -dc"],
  [/^(fffe0000|0000feff)/, "it is UTF-32; save it as UTF-8"],
  [/^.{514}7573746172(00|202000)/, "it is a tar archive; unpack it, or pipe it through tar -xO"],
];
const SIGNATURE_BYTES = 265;

/** A frame, or one to be skipped, as pzstd puts first. */
const ZSTD = /^(28b52ffd|5.2a4d18)/;

export const HEAD_BYTES = 65536;

/** One whole line is enough to judge by, so that a live pipe is not kept waiting. */
export function hasSample(head: Buffer): boolean {
  return head.includes(LINE_FEED) || head.length >= HEAD_BYTES;
}

function isGzip(head: Buffer): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

function isZstd(head: Buffer): boolean {
  return ZSTD.test(head.toString("hex", 0, 4));
}

/** Whether a file that starts with these bytes is compressed. */
export function isPacked(head: Buffer): boolean {
  return isGzip(head) || isZstd(head);
}

/** Undoes gzip or zstd, and refuses other containers. */
export async function unpack(bytes: Chunks, name: string): Promise<Chunks> {
  let [head, chunks] = await peek(bytes, hasSample);
  if (isGzip(head)) [head, chunks] = await peek(gunzip(chunks, name), hasSample);
  else if (isZstd(head)) [head, chunks] = await peek(unzstd(chunks, name), hasSample);
  const refusal = NOT_TEXT.find(([signature]) => signature.test(head.toString("hex", 0, SIGNATURE_BYTES)));
  if (refusal) throw new InputError(`${name}: ${refusal[1]}`);
  return chunks;
}
