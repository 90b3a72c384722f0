/** The exports of a small embedded module, or undefined where the runtime will not compile one. */
export function instantiate<Exports>(base64: string): Exports | undefined {
  try {
    const binary = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    return new WebAssembly.Instance(new WebAssembly.Module(binary)).exports as Exports;
  } catch {
    // Cloudflare Workers, a strict Content-Security-Policy and `node --jitless` all refuse.
    return undefined;
  }
}
