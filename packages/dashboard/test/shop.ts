// A small store with a counter of every kind.
import { AudienceCounter, QuantileCounter, SumCounter, TopCounter, UniqueCounter } from "@pds/analytics";
import { memoryStore } from "@pds/storage";

export const NEWS = "/%E6%96%B0%E9%97%BB";
export const HOSTILE = ['<img src=x onerror="alert(1)">', "=1+1", "/100%", "/a;=b", "/%E2%80%AEtxt", "__proto__", ""];

/** From 1 to 10 May 2015: on day d, visitors 1 to d each see "/" once, and visitor 1 sees the news. */
export async function shop() {
  const store = memoryStore();
  const options = { store, timeZone: "Asia/Shanghai" };
  const counters = {
    views: new SumCounter({ ...options, prefix: "views" }),
    uv: new UniqueCounter(options),
    latency: new QuantileCounter({ ...options, prefix: "latency" }),
    terms: new TopCounter({ ...options, prefix: "terms" }),
    audiences: new AudienceCounter({ ...options, prefix: "audiences", per: "hour" }),
    odd: new SumCounter({ ...options, prefix: "<b>odd</b>" }),
  };
  function visit(page, visitor, at) {
    counters.views.add(page, 1, at);
    counters.uv.add(page, visitor, at);
    counters.latency.add(page, page === NEWS ? 900 : 10 * visitor, at);
    counters.terms.add("all", page, at);
    counters.audiences.add(page, visitor, at);
  }
  for (let day = 1; day <= 10; day++) {
    const at = Date.UTC(2015, 4, day, 4);
    for (let visitor = 1; visitor <= day; visitor++) visit("/", visitor, at);
    visit(NEWS, 1, at);
  }
  for (const [i, name] of HOSTILE.entries()) counters.odd.add(name, 100 - i, "2015-05-10");
  for (const counter of Object.values(counters)) await counter.flush();
  return { store, ...counters };
}

export function asking(handler) {
  const get = (query, init?) => handler(new Request(`http://localhost/any/path?${query}`, init));
  return { get, ask: async (query, init?) => (await get(query, init)).json() };
}
