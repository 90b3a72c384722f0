const ESCAPES = /(?:%[\da-f]{2})+/gi;

/** These would hide part of a name, or turn it round. */
const UNSEEN = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

function decoded(escapes: string): string {
  try {
    return decodeURIComponent(escapes);
  } catch {
    return escapes;
  }
}

/** A key as people read it: `/%E6%96%B0%E9%97%BB` is `/新闻`. What is no valid escape, as in `/100%`, stays. */
export function shownName(key: string): string {
  return key.replace(ESCAPES, decoded).replace(UNSEEN, encodeURIComponent);
}
