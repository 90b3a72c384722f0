import { redisStore } from "@pds/redis";
import { connectWorker } from "./clients.mjs";

export async function openStore({ server, timeout }, worker) {
  return redisStore((await connectWorker([server], worker)).client, { timeout });
}
