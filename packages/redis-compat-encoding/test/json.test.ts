import { HyperLogLog } from "@pds/hyperloglog";
import { RedisBloomFilter } from "@pds/redis-compat-encoding";
import { coded } from "@pds/testing/errors";
import { recorded } from "@pds/testing/vectors";
import { expect, test } from "vitest";

const dumps = recorded("redisbloom")
  .map(({ chunks }) => chunks)
  .filter(([{ data }]) => data)
  .map((chunks) => chunks.map(({ iterator, data }) => ({ iterator, data: Buffer.from(data, "base64") })));

test("a filter's JSON is the data that the server dumps, in base64, and opens whole", () => {
  expect(dumps.some((chunks) => chunks.length > 2)).toBe(true);
  for (const chunks of dumps) {
    const json = Buffer.concat(chunks.map(({ data }) => data)).toString("base64");
    expect(JSON.stringify(RedisBloomFilter.load(chunks))).toBe(`"${json}"`);
    for (const text of [json, `"${json}"`]) expect(RedisBloomFilter.fromJSON(text).toJSON()).toBe(json);
  }
});

test("JSON that is cut short, too long or of something else is refused", () => {
  const bytes = Buffer.from(new RedisBloomFilter({ capacity: 10 }).toJSON(), "base64");
  const resized = [...bytes.keys(), bytes.length + 1].map((length) => Buffer.concat([bytes], length));
  for (const json of [...resized.map((each) => each.toString("base64")), new HyperLogLog().toJSON(), "{}"]) {
    expect(() => RedisBloomFilter.fromJSON(json)).toThrow(coded("PDS_CORRUPT"));
  }
  expect(() => RedisBloomFilter.fromJSON({})).toThrow(TypeError);
});
