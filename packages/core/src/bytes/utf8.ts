import type { Bytes } from "./bytes";

// One of each, since making them costs more than coding a short key does.
let encoder: TextEncoder | undefined;
let decoder: TextDecoder | undefined;

export function toUtf8(text: string): Bytes {
  encoder ??= new TextEncoder();
  return encoder.encode(text);
}

/** A leading U+FEFF is kept: in a key it is a character like any other. */
export function fromUtf8(bytes: Uint8Array): string {
  decoder ??= new TextDecoder("utf-8", { ignoreBOM: true });
  return decoder.decode(bytes);
}
