// Two data centres count on their own, then one sends the other a few kilobytes.
import { HyperLogLog, UniqueCounter } from "@pds/hyperloglog";

const at = new Date();
const day = { from: at, to: at };
const [east, west] = [new UniqueCounter(), new UniqueCounter()];
for (let user = 0; user < 60_000; user++) east.add("/", `user${user}`, at);
for (let user = 40_000; user < 100_000; user++) west.add("/", `user${user}`, at);

const message = (await west.sketch("/", day)).toBytes();
// Merging is idempotent, so a message that arrives twice does no harm.
east.merge("/", HyperLogLog.fromBytes(message), at);
console.log(`Sent ${message.length} bytes; ${await east.count("/", day)} visitors in all`);
