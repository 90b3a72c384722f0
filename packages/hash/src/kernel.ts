import { KERNEL_BASE64 } from "./kernel.generated";
import { scriptKernel } from "./script-kernel";

/** MurmurHash64A over a fixed block of memory laid out by layout.ts. Seeds come as two 32-bit halves. */
export interface Kernel {
  readonly memory: { readonly buffer: ArrayBuffer };
  /** Hashes the first `length` input bytes into RESULT. */
  hash(length: number, seedLow: number, seedHigh: number): void;
  /** Starts an item longer than the input area: `absorb` whole words of it, then `finish` with the rest. */
  begin(totalLength: number, seedLow: number, seedHigh: number): void;
  absorb(length: number): void;
  finish(length: number): void;
  /**
   * Hashes `count` texts that lie end to end in the input into HASHES. SPANS has their lengths in UTF-16 code units.
   * Returns 0 if a character straddles two texts: lone surrogates that paired up when the texts were joined.
   */
  texts(count: number, isAscii: number, seedLow: number, seedHigh: number): number;
  /** Hashes non-empty lines that end in LF or CRLF into HASHES and SPANS, sets RESUME and returns how many. */
  lines(from: number, to: number, seedLow: number, seedHigh: number): number;
}

export function webAssemblyKernel(): Kernel {
  const binary = Uint8Array.from(atob(KERNEL_BASE64), (character) => character.charCodeAt(0));
  return new WebAssembly.Instance(new WebAssembly.Module(binary)).exports as unknown as Kernel;
}

export function fastestKernel(): Kernel {
  try {
    return webAssemblyKernel();
  } catch {
    // Cloudflare Workers, a strict Content-Security-Policy and `node --jitless` all refuse to compile.
    return scriptKernel();
  }
}
