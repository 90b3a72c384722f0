import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** Splits the first whole RESP command off a buffer. Returns its arguments and length, or undefined if more is to come. */
function parseCommand(bytes) {
  let at = 0;
  const readCount = () => {
    const end = bytes.indexOf("\r\n", at);
    const count = end < 0 ? Number.NaN : Number(bytes.toString("latin1", at + 1, end));
    at = end + 2;
    return count;
  };
  const args = [];
  for (let left = readCount(); left !== 0; left--) {
    const length = readCount();
    if (!(left > 0 && at + length + 2 <= bytes.length)) return undefined;
    args.push(bytes.subarray(at, at + length));
    at += length + 2;
  }
  return { args, length: at };
}

function encodeCommand(args) {
  return Buffer.concat(
    [`*${args.length}\r\n`, ...args.flatMap((arg) => [`$${Buffer.byteLength(arg)}\r\n`, arg, "\r\n"])].map((part) =>
      Buffer.from(part),
    ),
  );
}

/**
 * Stands between a client and a server of ours. `rewrite(name, args)` may return another command to send instead.
 * Setting `loseReply` cuts the connection when the server next answers, after calling it.
 */
export async function startProxy(server, rewrite = () => undefined) {
  const proxy = { host: "127.0.0.1", commands: [], loseReply: undefined };
  const listener = createServer((client) => {
    const upstream = connect(server.port, server.host);
    let pending = Buffer.alloc(0);
    client.on("data", (bytes) => {
      pending = Buffer.concat([pending, bytes]);
      for (let command = parseCommand(pending); command; command = parseCommand(pending)) {
        pending = pending.subarray(command.length);
        const name = `${command.args[0]}`.toUpperCase();
        proxy.commands.push(name);
        upstream.write(encodeCommand(rewrite(name, command.args.slice(1)) ?? command.args));
      }
    });
    upstream.on("data", async (bytes) => {
      const { loseReply } = proxy;
      if (!loseReply) return client.write(bytes);
      proxy.loseReply = undefined;
      upstream.destroy();
      await loseReply();
      client.destroy();
    });
    client.on("error", () => {}).on("close", () => upstream.destroy());
    upstream.on("error", () => client.destroy()).on("end", () => client.destroy());
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");
  onTestFinished(() => void listener.close());
  return Object.assign(proxy, { port: listener.address().port });
}
