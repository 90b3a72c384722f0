/** The longest text that all the texts start with. */
export function sharedStart(texts: Iterable<string>): string {
  let shared: string | undefined;
  for (const text of texts) {
    shared ??= text;
    let length = 0;
    while (length < shared.length && shared[length] === text[length]) length++;
    shared = shared.slice(0, length);
  }
  // Half a surrogate pair is the start of no key.
  return (shared ?? "").replace(/\p{Cs}$/u, "");
}
