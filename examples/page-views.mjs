// Counts each page's unique visitors, and serves the daily and weekly figures.
//   node examples/page-views.mjs 3000 visits.db
//   curl localhost:3000/news && curl 'localhost:3000/stats?page=/news'
import { createServer } from "node:http";
import { UniqueCounter } from "@pds/hyperloglog";
import { sqliteStore } from "@pds/storage";
import Database from "libsql";

const [port = 3000, file = "visits.db"] = process.argv.slice(2);
const visitors = new UniqueCounter({ store: sqliteStore(new Database(file)), retain: "90d", onError: console.error });

async function stats(page) {
  const week = { from: new Date(Date.now() - 6 * 86_400_000), to: new Date() };
  return {
    today: await visitors.count(page),
    week: await visitors.count(page, week),
    days: await visitors.series(page, week),
  };
}

const server = createServer(async (request, response) => {
  try {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    if (pathname === "/stats") {
      const body = JSON.stringify(await stats(searchParams.get("page") ?? "/"));
      response.writeHead(200, { "content-type": "application/json" }).end(body);
    } else {
      visitors.add(pathname, request.headers["x-user-id"] ?? request.socket.remoteAddress);
      response.end("Welcome\n");
    }
  } catch (error) {
    console.error(error);
    response.writeHead(500).end();
  }
});
server.listen(Number(port), "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));

// The last few seconds of visits are still in memory.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => server.close(() => visitors.close()));
