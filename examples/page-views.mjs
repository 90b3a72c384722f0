// An Express site that counts its visitors, views and response times, and shows them on a dashboard.
//   node examples/page-views.mjs 3000 visits.db
//   curl -H 'x-user-id: ann' localhost:3000/news, then open http://localhost:3000/dashboard
import { extname } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { QuantileCounter, SumCounter, UniqueCounter } from "@pds/analytics";
import { dashboard } from "@pds/dashboard";
import { sqliteStore } from "@pds/storage";
import express from "express";
import Database from "libsql";

const [port = 3000, file = "visits.db"] = process.argv.slice(2);
const store = sqliteStore(new Database(file));
const visitors = new UniqueCounter({ store, retain: "90d" });
const visitorsLately = new UniqueCounter({ store, per: "minute", retain: "2h" });
const views = new SumCounter({ store, prefix: "views", retain: "90d" });
const milliseconds = new QuantileCounter({ store, prefix: "milliseconds", retain: "90d" });

/** Browsers write %E6 and curl writes %e6, for the same page. */
function pageOf(request) {
  return request.path.replace(/%[\da-f]{2}/gi, (escaped) => escaped.toUpperCase());
}

/** A page is what was answered with HTML, or found unchanged. That leaves out icons, scripts and mistyped addresses. */
function countPages(request, response, next) {
  const start = performance.now();
  const page = pageOf(request);
  const visitor = request.get("x-user-id") ?? request.ip;
  response.on("finish", () => {
    const isHtml = response.statusCode === 200 && response.get("content-type")?.startsWith("text/html");
    const isUnchanged = response.statusCode === 304 && ["", ".html"].includes(extname(page));
    if (request.method !== "GET" || !(isHtml || isUnchanged)) return;
    visitors.add(page, visitor);
    visitorsLately.add(page, visitor);
    views.add(page);
    milliseconds.add(page, performance.now() - start);
  });
  next();
}

/** Your own login goes here. This one lets in whoever asks for this machine by name. */
function requireLogin(request, response, next) {
  if (["localhost", "127.0.0.1"].includes(request.hostname)) next();
  else response.sendStatus(403);
}

/** Stands for the rest of your site. */
function site(request, response) {
  if (["", ".html"].includes(extname(request.path))) response.send("<h1>Welcome</h1>\n");
  else response.sendStatus(404);
}

const app = express();
const handler = dashboard(store, { title: "Page views" });
app.use("/dashboard", requireLogin, getRequestListener(handler, { overrideGlobalObjects: false }));
app.use(countPages, site);
const server = app.listen(Number(port), "127.0.0.1", (error) => {
  if (error) throw error;
  console.log(`http://127.0.0.1:${server.address().port}`);
});

// The last few seconds of counts are still in memory. A closing terminal may send SIGHUP twice, so the listeners stay.
function shutDown() {
  server.close();
  server.closeAllConnections();
}
server.once("close", () => Promise.all([visitors, visitorsLately, views, milliseconds].map((each) => each.close())));
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, shutDown);
