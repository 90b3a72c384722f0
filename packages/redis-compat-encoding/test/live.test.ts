import { HyperLogLog } from "@pds/hyperloglog";
import { decodeHyperLogLog, encodeHyperLogLog } from "@pds/redis-compat-encoding";
import { seeded } from "@pds/testing/random";
import { describeLive, startRedis } from "@pds/testing/redis";
import { Redis } from "ioredis";
import { afterAll, beforeAll, expect, test } from "vitest";

describeLive("HyperLogLog values on a server", () => {
  let server;
  let redis;
  beforeAll(async () => {
    server = await startRedis();
    redis = new Redis(server.port, server.host);
  });
  afterAll(async () => {
    redis.disconnect();
    await server.stop();
  });

  const read = async (key) => HyperLogLog.fromRegisters(decodeHyperLogLog(await redis.getBuffer(key)));

  /** Adds to the key and to the sketch, one item a command, and expects the same answers. */
  async function addToBoth(key, sketch, items) {
    const replies = await redis.pipeline(items.map((item) => ["pfadd", key, item])).exec();
    expect(replies.map(([, changed]) => changed).join("")).toBe(items.map((item) => +sketch.add(item)).join(""));
    expect(await redis.pfcount(key)).toBe(sketch.count());
  }

  test.each([0, 1, 30, 1000, 1600, 1650, 1700, 5000, 60_000])("%i random items", async (size) => {
    const random = seeded(size);
    const makeItems = (count) =>
      Array.from({ length: count }, (_, i) => (i % 2 ? random.bytes(random.below(40)) : `用户${random.below(1e6)}`));
    await redis.flushall();
    const [first, second] = [new HyperLogLog(), new HyperLogLog()];
    await redis.pfadd("theirs");
    await addToBoth("theirs", first, makeItems(size));
    expect((await read("theirs")).equals(first)).toBe(true);

    second.addAll(makeItems(size));
    await redis.set("ours", encodeHyperLogLog(second));
    expect(await redis.pfcount("ours")).toBe(second.count());
    await addToBoth("ours", second, makeItems(100));

    await redis.set("dense", encodeHyperLogLog(first, { sparseMaxBytes: 0 }));
    for (const other of ["theirs", "dense"]) {
      await redis.pfmerge(`with-${other}`, "ours", other);
      expect((await read(`with-${other}`)).equals(HyperLogLog.union([first, second]))).toBe(true);
    }
  });
});
