import { LINE_FEED } from "../../bytes/ascii";
import { PLAIN_ROWS_BASE64 } from "./plain-rows.generated";
import { CELL_ENDS, PAGES, TEXT_SIZE } from "./plain-rows-layout";
import type { Style } from "./scanner";

interface Kernel {
  text: Uint8Array;
  cellEnds: Int32Array;
  find(from: number, to: number, width: number, delimiter: number, quote: number): number;
}

let kernel: Kernel | undefined;

function loadKernel(): Kernel {
  const memory = new WebAssembly.Memory({ initial: PAGES });
  const module = new WebAssembly.Module(Buffer.from(PLAIN_ROWS_BASE64, "base64"));
  const find = new WebAssembly.Instance(module, { env: { memory } }).exports.find as Kernel["find"];
  return { text: new Uint8Array(memory.buffer), cellEnds: new Int32Array(memory.buffer, CELL_ENDS), find };
}

/**
 * The fast path beside RecordScanner, for runs of rows that have the usual number of cells and no quote.
 * Looking at each byte in JavaScript takes nearly half of a run's time, and WebAssembly looks at 16 at once.
 */
export class PlainRows {
  /** After `find`: for each cell of each row, the offset of the delimiter or LF after it. */
  readonly cellEnds: Int32Array;
  private readonly kernel: Kernel;
  private readonly delimiter: number;
  private readonly quote: number;
  private length = 0;

  private constructor(loaded: Kernel, { delimiter, quote }: Style) {
    this.kernel = loaded;
    this.cellEnds = loaded.cellEnds;
    this.delimiter = delimiter.charCodeAt(0);
    this.quote = quote?.charCodeAt(0) ?? LINE_FEED;
  }

  /** Undefined for a style that it cannot read, and where WebAssembly with SIMD is missing, as under `node --jitless`. */
  static forStyle(style: Style): PlainRows | undefined {
    if (style.delimiter.length > 1 || style.escape !== undefined) return undefined;
    try {
      kernel ??= loadKernel();
    } catch {
      return undefined;
    }
    return new PlainRows(kernel, style);
  }

  /** Takes the text to search. Rows past what its memory holds are not found. */
  load(bytes: Buffer): void {
    this.length = Math.min(bytes.length, TEXT_SIZE);
    this.kernel.text.set(bytes.subarray(0, this.length));
  }

  /** How many such rows of `width` cells follow one another from `start` on. */
  find(start: number, width: number): number {
    return this.kernel.find(start, this.length, width, this.delimiter, this.quote);
  }
}
