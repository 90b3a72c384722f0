// A process that stops halfway through a rebuild, and says so, to be killed.
import { SharedBloomFilter } from "@pds/redis";
import { connectWorker } from "./clients.mjs";

async function* half() {
  for (let i = 0; i < 5000; i++) yield `lost${i}`;
  console.log("Halfway");
  await new Promise(() => {});
}
const { client } = await connectWorker(JSON.parse(process.argv[2]), 0);
await SharedBloomFilter.rebuild(client, "skus", half(), { capacity: 3_000_000 });
