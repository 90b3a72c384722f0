import { type Chunks, peek } from "../bytes/chunks";
import { HEAD_BYTES, hasSample, unpack } from "../bytes/unpack";
import { InputError } from "../errors";

const MARKS = { efbbbf: "utf-8", fffe: "utf-16le", feff: "utf-16be" };

/** Rotation and crashes leave runs of NULs in logs. Fewer than these may be text. */
export const HOLE = "\0\0\0\0";

/** Wide text and binary numbers have short runs of NULs. */
const SHORT_NULS = /(?<![\0\n]|^)\0{1,7}(?!\0)|(?<!\0)\0{1,3}(?!\0)/;

/** Truncating a log that is still open leaves as many NULs at its start as it had bytes. */
async function* afterHole(chunks: Chunks): Chunks {
  let zeros = Buffer.alloc(0);
  let isPast = false;
  for await (const chunk of chunks) {
    if (isPast) {
      yield chunk;
      continue;
    }
    if (zeros.length < chunk.length) zeros = Buffer.alloc(chunk.length);
    isPast = !chunk.equals(zeros.subarray(0, chunk.length));
    if (isPast) yield chunk.subarray(chunk.findIndex((byte) => byte !== 0));
  }
}

function chooseEncoding(head: Buffer, name: string, encoding: string | undefined): string {
  const start = head.toString("hex", 0, 3);
  const marked = Object.entries(MARKS).find(([mark]) => start.startsWith(mark))?.[1];
  // The name "utf-16" leaves the byte order open.
  if (encoding === undefined || (encoding === "utf-16" && marked === "utf-16be")) return marked ?? "utf-8";
  const named = new TextDecoder(encoding).encoding;
  if (!marked || marked === named) return named;
  throw new InputError(`${name}:1: its byte order mark says ${marked}, not ${encoding}. Leave --encoding out`);
}

async function* toUtf8(chunks: Chunks, encoding: string, name: string): Chunks {
  // Bytes that a wrong encoding cannot read would all become one character. In UTF-16 they are only halves of a cut emoji.
  const decoder = new TextDecoder(encoding, { fatal: !encoding.startsWith("utf-16") });
  try {
    for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
    yield Buffer.from(decoder.decode());
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
    throw new InputError(`${name}: it is not all ${encoding}. Pass another --encoding, or none to take it as bytes`);
  }
}

/** The majority decides, so a stray CR inside a line stays part of it. */
function endsLinesWithCr(head: Buffer): boolean {
  const sample = head.toString("latin1", 0, HEAD_BYTES);
  return (sample.match(/\r(?![\r\n])/g)?.length ?? 0) > (sample.match(/\n/g)?.length ?? 0);
}

async function* withLineFeeds(chunks: Chunks): Chunks {
  for await (const chunk of chunks) {
    for (let i = 0; i < chunk.length; i++) if (chunk[i] === 13) chunk[i] = 10;
    yield chunk;
  }
}

/** Undoes an encoding and CR line ends. UTF-8 is not decoded, so bytes that break its rules stay distinct. */
export async function decodeText(bytes: Chunks, name: string, stated: string | undefined): Promise<Chunks> {
  let [head, chunks] = await peek(await unpack(bytes, name), hasSample);
  if (head.toString("latin1", 0, HOLE.length) === HOLE) [head, chunks] = await peek(afterHole(chunks), hasSample);
  const encoding = chooseEncoding(head, name, stated);
  if (encoding !== "utf-8") [head, chunks] = await peek(toUtf8(chunks, encoding, name), hasSample);
  if (stated === undefined && SHORT_NULS.test(head.toString("latin1", 0, HEAD_BYTES))) {
    const advice = "If it is, pass --encoding: utf-16le or utf-16be, or utf-8 to take its bytes as they are";
    throw new InputError(`${name}: it has NUL bytes in its first lines, so it is not text. ${advice}`);
  }
  return endsLinesWithCr(head) ? withLineFeeds(chunks) : chunks;
}
