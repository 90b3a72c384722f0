import { once } from "node:events";
import { connect, createServer } from "node:net";
import { seeded } from "@pds/testing/random";
import { onTestFinished } from "vitest";

/** Stands before a server of ours, and cuts the connection in place of the share `lossRate` of its replies. */
export async function startLossyProxy({ host, port }) {
  const random = seeded("cuts");
  const proxy = { host: "127.0.0.1", lossRate: 0, cuts: 0 };
  const listener = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host, port, noDelay: true });
    client.pipe(upstream);
    upstream.on("data", (bytes) => {
      if (random.fraction() >= proxy.lossRate) return client.write(bytes);
      proxy.cuts++;
      client.destroy();
    });
    client.on("error", () => {}).on("close", () => upstream.destroy());
    upstream.on("error", () => {}).on("close", () => client.destroy());
  }).listen(0, proxy.host);
  await once(listener, "listening");
  onTestFinished(() => void listener.close());
  return Object.assign(proxy, { port: listener.address().port });
}
