// Counts unique visitors, and shows them on a dashboard.
//   node examples/page-views.mjs 3000 visits.db
//   curl -H 'x-user-id: ann' localhost:3000/news, then open http://localhost:3000/dashboard
import { createServer } from "node:http";
import { UniqueCounter } from "@pds/hyperloglog";
import { sqliteStore } from "@pds/storage";
import Database from "libsql";
import { dashboardPage } from "./page-views-html.mjs";

const [port = 3000, file = "visits.db"] = process.argv.slice(2);
const shared = { store: sqliteStore(new Database(file)), onError: console.error };
// The whole site has keys of its own, so that its figures cost one read a period however many pages there are.
const pages = new UniqueCounter({ ...shared, retain: "90d" });
const site = new UniqueCounter({ ...shared, prefix: "site", retain: "120d" });
const live = new UniqueCounter({ ...shared, prefix: "site", per: "minute", retain: "1h" });

function countVisit(page, visitor) {
  pages.add(page, visitor);
  site.add("all", visitor);
  live.add("all", visitor);
}

async function dashboard() {
  const actives = (rolling) => site.series("all", { periods: 90 }, { rolling });
  return dashboardPage({
    today: await site.count("all"),
    lately: await live.count("all", { last: "15m" }),
    actives: { daily: await actives(1), weekly: await actives(7), monthly: await actives(30) },
    top: await pages.top({ periods: 30 }),
  });
}

async function stats(page) {
  const week = { periods: 7 };
  return {
    today: await pages.count(page),
    week: await pages.count(page, week),
    days: await pages.series(page, week),
  };
}

const server = createServer(async (request, response) => {
  try {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    if (pathname === "/dashboard") {
      const body = await dashboard();
      response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(body);
    } else if (pathname === "/stats") {
      const body = JSON.stringify(await stats(searchParams.get("page") ?? "/"));
      response.writeHead(200, { "content-type": "application/json" }).end(body);
    } else {
      countVisit(pathname, request.headers["x-user-id"] ?? request.socket.remoteAddress);
      response.end("Welcome\n");
    }
  } catch (error) {
    console.error(error);
    response.writeHead(500).end();
  }
});
server.listen(Number(port), "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));

// The last few seconds of visits are still in memory.
function shutDown() {
  server.close(() => Promise.all([pages, site, live].map((counter) => counter.close())));
  server.closeAllConnections();
}
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, shutDown);
