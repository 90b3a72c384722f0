// Vitest takes seconds to find two long lists equal. This says so at once where they plainly are, and leaves the rest to it.
import { expect } from "vitest";

const isList = (value) => Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);

function haveSameElements(a, b): true | undefined {
  if (!isList(a) || !isList(b) || a.constructor !== b.constructor || a.length !== b.length) return undefined;
  // toStrictEqual tells a hole from undefined.
  for (let i = 0; i < a.length; i++) if (a[i] === undefined || !Object.is(a[i], b[i])) return undefined;
  return true;
}

expect.addEqualityTesters([haveSameElements]);
