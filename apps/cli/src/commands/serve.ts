import { once } from "node:events";
import type { Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { UsageError } from "@pds/input";
import { readCatalog } from "@pds/storage";
import { type Command, InvalidArgumentError } from "commander";
import { write } from "../printing/output";
import { type Handler, isLoopback, onlyByLoopbackName, onlyWithPassword } from "../serving/guard";
import { type StoreOptions, withStore } from "../stores/open";
import { examples } from "./flags/shared";
import { usingStore } from "./flags/store";

interface ServeOptions extends StoreOptions {
  port: number;
  host: string;
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Write a number from 0 to 65535.");
  return Number(text);
}

const LISTEN_FAULTS: Record<string, string> = {
  EADDRINUSE: "the port is in use. Pass another --port, or 0 for any that is free",
  EACCES: "the port needs more rights. Pass a --port above 1023",
  EADDRNOTAVAIL: "this machine has no such address. Check --host",
  ENOTFOUND: "there is no such name. Check --host",
};

async function listen(handler: Handler, host: string, port: number): Promise<Server> {
  const [{ createServer }, { getRequestListener }] = await Promise.all([
    import("node:http"),
    import("@hono/node-server"),
  ]);
  const server = createServer(getRequestListener(handler, { overrideGlobalObjects: false }));
  await once(server.listen(port, host.replace(/^\[|\]$/g, "")), "listening").catch((error: NodeJS.ErrnoException) => {
    throw new Error(`cannot listen on ${host}:${port}: ${LISTEN_FAULTS[error.code ?? ""] ?? error.message}`);
  });
  return server;
}

async function serve(options: ServeOptions): Promise<void> {
  const host = isIPv6(options.host) ? `[${options.host}]` : options.host;
  const password = process.env.PDS_PASSWORD;
  if (!password && !isLoopback(host)) {
    throw new UsageError(`others could reach --host ${options.host}, so it needs a password. Set PDS_PASSWORD`);
  }
  // The other commands start sooner without it.
  const { dashboard } = await import("@pds/dashboard");
  await withStore(options, { mayCreate: false, reconnects: true }, async (store) => {
    // A wrong --store is told here, and not left to look like an outage.
    await readCatalog(store);
    let handler = dashboard(store);
    if (password) handler = onlyWithPassword(handler, password);
    if (isLoopback(host)) handler = onlyByLoopbackName(handler);
    const server = await listen(handler, host, options.port);
    try {
      const stopped = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
      await write(`http://${host}:${(server.address() as AddressInfo).port}/\n`);
      await stopped;
    } finally {
      server.close();
      server.closeAllConnections();
    }
  });
}

export function declareServe(program: Command): void {
  usingStore(program.command("serve"))
    .summary("show a store's counters in a browser")
    .description("Serve a dashboard of every counter in the store, and print its address. It only reads.")
    .option("--port <number>", "0 takes any that is free", parsePort, 7370)
    .option("--host <address>", "any but loopback needs a password in PDS_PASSWORD", "127.0.0.1")
    .addHelpText("after", examples("pds serve --store sqlite:site.db"))
    .action(serve);
}
