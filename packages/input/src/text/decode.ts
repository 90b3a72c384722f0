import { type Chunks, peek } from "../bytes/chunks";
import { gunzip } from "../bytes/gzip";
import { InputError } from "../errors";

export interface TextOptions {
  /** A name that TextDecoder knows. Default: what the byte order mark says, or else the bytes as they are. */
  encoding?: string;
  /** Told when the text may not be what it was taken for. */
  warn?: (message: string) => void;
}

const SAMPLE_BYTES = 65536;

/** Read as lines, these would give a plausible but meaningless answer. */
const NOT_TEXT: [signature: RegExp, advice: string][] = [
  [/^(504b0304|d0cf11e0)/, "it is a zip archive or a spreadsheet; unpack it or save it as CSV"],
  [/^28b52ffd/, "it is compressed with zstd; pipe it through zstd -dc"],
  [/^fd377a58/, "it is compressed with xz; pipe it through xz -dc"],
  [/^425a683.314159/, "it is compressed with bzip2; pipe it through bzip2 -dc"],
  [/^(fffe0000|0000feff|(?!00)..000000(?!00)..000000)/, "it is UTF-32; save it as UTF-8"],
  [/^.{514}7573746172(00|202000)/, "it is a tar archive; unpack it, or pipe it through tar -xO"],
];
const SIGNATURE_BYTES = 265;

const MARKS = { efbbbf: "utf-8", fffe: "utf-16le", feff: "utf-16be" };

/** Fewer may be the start of text in UTF-16. */
const HOLE = Buffer.alloc(4);

/** One whole line is enough to judge by, so that a live pipe is not kept waiting. */
function hasSample(head: Buffer): boolean {
  return head.includes(10) || head.length >= SAMPLE_BYTES;
}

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

/** Whether the LF byte at `at` is a line end of little-endian UTF-16, and not one before a run of NULs. */
function isWideLineEnd(head: Buffer, at: number): boolean {
  return at % 2 === 0 && head[at + 1] === 0 && !(head[at + 2] === 0 && head[at + 3] === 0);
}

/**
 * Without a mark, a first character that is half NUL names UTF-16, unless the lines end in single bytes.
 * Text in other scripts starts with no such character, so the line ends at both ends of the sample name it too.
 */
function unmarkedEncoding(head: Buffer): string {
  const [first, last] = [head.indexOf(10), head.lastIndexOf(10, -2)];
  if (first < last && isWideLineEnd(head, first) && isWideLineEnd(head, last)) return "utf-16le";
  if (head.length < 2 || (head[0] === 0) === (head[1] === 0)) return "utf-8";
  const [encoding, lineFeed] = head[1] === 0 ? ["utf-16le", "\n\0"] : ["utf-16be", "\0\n"];
  const firstEnd = head.indexOf(lineFeed);
  const hasWideEnds = firstEnd >= 0 && (firstEnd % 2 === 0 || head.lastIndexOf(lineFeed) % 2 === 0);
  return hasWideEnds || !head.includes(10) ? encoding : "utf-8";
}

function chooseEncoding(head: Buffer, name: string, { encoding, warn }: TextOptions): string {
  const start = head.toString("hex", 0, 3);
  const marked = Object.entries(MARKS).find(([mark]) => start.startsWith(mark))?.[1];
  const found = marked ?? unmarkedEncoding(head);
  if (encoding === undefined) {
    if (!marked && found === "utf-8" && /\n\0(?!\0)/.test(head.toString("latin1", 0, SAMPLE_BYTES))) {
      warn?.("it was read as bytes, but its line ends look like UTF-16. Pass --encoding utf-16le, utf-16be or utf-8");
    }
    return found;
  }
  // This name leaves the byte order open.
  if (encoding.toLowerCase() === "utf-16" && found === "utf-16be") return found;
  const named = new TextDecoder(encoding).encoding;
  if (marked && marked !== named) {
    throw new InputError(`${name}:1: its byte order mark says ${marked}, not ${encoding}. Leave --encoding out`);
  }
  return named;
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
  const sample = head.toString("latin1", 0, SAMPLE_BYTES);
  return (sample.match(/\r(?![\r\n])/g)?.length ?? 0) > (sample.match(/\n/g)?.length ?? 0);
}

async function* withLineFeeds(chunks: Chunks): Chunks {
  for await (const chunk of chunks) {
    for (let i = 0; i < chunk.length; i++) if (chunk[i] === 13) chunk[i] = 10;
    yield chunk;
  }
}

/** Undoes gzip, an encoding and CR line ends. UTF-8 is not decoded, so bytes that break its rules stay distinct. */
export async function decodeText(bytes: Chunks, name: string, options: TextOptions): Promise<Chunks> {
  let [head, chunks] = await peek(bytes, hasSample);
  if (head[0] === 0x1f && head[1] === 0x8b) [head, chunks] = await peek(gunzip(chunks, name), hasSample);
  if (head.subarray(0, HOLE.length).equals(HOLE)) [head, chunks] = await peek(afterHole(chunks), hasSample);
  const refusal = NOT_TEXT.find(([signature]) => signature.test(head.toString("hex", 0, SIGNATURE_BYTES)));
  if (refusal) throw new InputError(`${name}: ${refusal[1]}`);
  const encoding = chooseEncoding(head, name, options);
  if (encoding !== "utf-8") [head, chunks] = await peek(toUtf8(chunks, encoding, name), hasSample);
  return endsLinesWithCr(head) ? withLineFeeds(chunks) : chunks;
}
