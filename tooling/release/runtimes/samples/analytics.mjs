import { AudienceCounter, loadOnce, QuantileCounter, SumCounter, TopCounter } from "@pds/analytics";

/** The counters' answers, after a flush and a load that is run twice. */
export async function analyticsAnswers(items, store, now) {
  const counters = [SumCounter, QuantileCounter, TopCounter, AudienceCounter].map(
    (Counter, i) => new Counter({ store, now, prefix: `figure${i}`, flushEvery: Infinity }),
  );
  const add = (item) => counters.map((counter) => counter.add("/", `${item}`.length));
  add("flushed");
  for (const rows of [1000, 2000]) await loadOnce("items", items.slice(0, rows), counters, add);
  const [sums, ...others] = counters;
  return [await sums.sum({ startsWith: "" }), ...(await Promise.all(others.map((counter) => counter.sketch("/"))))];
}
