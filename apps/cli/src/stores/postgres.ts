import { Socket } from "node:net";
import { type PostgresPool, postgresStore } from "@pds/storage";
import { CONNECT_TIMEOUT, loadDriver, type OpenStore } from "./drivers";

interface Pool extends PostgresPool {
  end(): Promise<void>;
}

interface Pg {
  default: { Pool: new (options: object) => Pool };
}

export async function openPostgres(url: string, table: string | undefined): Promise<OpenStore> {
  const { driver } = await loadDriver("PostgreSQL", ["pg"]);
  const sockets = new Set<Socket>();
  function newSocket(): Socket {
    const socket: Socket = new Socket().once("close", () => sockets.delete(socket));
    sockets.add(socket);
    return socket;
  }
  const pool = new (driver as Pg).default.Pool({
    connectionString: url,
    connectionTimeoutMillis: CONNECT_TIMEOUT,
    stream: newSocket,
  });
  // The pool says goodbye and waits for the server to hang up, which a silent one never does.
  function close(): void {
    void pool.end();
    for (const socket of sockets) socket.unref();
  }
  return { store: postgresStore(pool, { table }), close };
}
