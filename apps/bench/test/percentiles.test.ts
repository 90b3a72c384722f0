import { expect, test } from "vitest";
import { SORTED_ARRAY } from "../src/jobs/quantiles-contestants";

test("the exact answer that percentiles are judged by is the nearest rank", () => {
  const hundred = Array.from({ length: 100 }, (_, i) => i + 1);
  const exact = SORTED_ARRAY.summarize(hundred);
  expect(hundred.map((rank) => exact.quantile(rank / 100))).toEqual(hundred);
  expect([exact.quantile(0), exact.quantile(0.071)]).toEqual([1, 8]);
});
