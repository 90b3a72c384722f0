import { UniqueCounter } from "@pds/hyperloglog";
import { memoryStore } from "@pds/storage";
import { manualClock } from "@pds/testing/clock";
import { sparingCatalog } from "@pds/testing/stores";
import { vi } from "vitest";

/** A counter on a store whose `update` and `read` can be intercepted. */
export function setUp(options = {}) {
  const clock = manualClock();
  const inner = memoryStore({ now: clock.now });
  const store = { ...inner, update: vi.fn(inner.update), read: vi.fn(inner.read) };
  const settings = { store: sparingCatalog(store, inner), now: clock.now, flushEvery: Infinity, ...options };
  const open = (more = {}) => new UniqueCounter({ ...settings, ...more });
  return { clock, inner, store, open, visitors: open() };
}
