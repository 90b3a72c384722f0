import { checkOptions, checkString, messageOf } from "@pds/core";
import type { Store } from "@pds/storage";
import { checkStore } from "@pds/storage/internal";
import { ask } from "./asking/ask";
import { Refusal } from "./asking/parameters";
import { csvResponse } from "./http/csv";
import { fileResponse, pageResponse } from "./http/page";
import { errorResponse, jsonResponse } from "./http/responses";
import { Counters } from "./reading/counters";
import { Busy } from "./reading/lanes";

// So that the types compile in a project with neither the DOM's nor Node's. Those add their members to these.
declare global {
  interface Request {}
  interface Response {}
}

/** Options for `dashboard`. */
export interface DashboardOptions {
  /** The name at the top of the page and in its tab. Default: `"pds"`. */
  title?: string;
}

/**
 * A request handler that shows every counter in the store's catalogue. It only reads. It has no login, so mount it behind
 * yours. It ignores the path, and is told what to send by the query alone, so it works wherever it is mounted.
 *
 * Every response has a strict content security policy. What was read is kept for 50 times as long as reading it took,
 * from five seconds to five minutes, in up to 64 MB, and an answer's `readAt` says when that was. A view by minute
 * refreshes every ten seconds.
 *
 * @example
 * ```js
 * import { dashboard } from "@pds/dashboard";
 * import { memoryStore } from "@pds/storage";
 *
 * const handler = dashboard(memoryStore(), { title: "Shop" });
 * const response = await handler(new Request("http://localhost/admin/stats?data=counters"));
 * console.log(await response.json()); // { counters: [] }
 * ```
 */
export function dashboard(store: Store, options: DashboardOptions = {}): (request: Request) => Promise<Response> {
  checkOptions(options, ["title"]);
  const { title = "pds" } = options;
  checkString("title", title);
  const counters = new Counters(checkStore(store));

  async function respond(request: Request): Promise<Response> {
    const query = new URL(request.url).searchParams;
    const file = query.get("file");
    if (file !== null) return fileResponse(file);
    if (!query.has("data")) return pageResponse(title);
    const format = query.get("format") ?? "json";
    if (format !== "json" && format !== "csv") throw new Refusal("format must be json or csv.");
    const wantsFresh = /\bno-cache\b/.test(request.headers.get("cache-control") ?? "");
    const answer = await ask(counters, query, { wantsFresh, signal: request.signal });
    if (format === "json") return jsonResponse(answer);
    if (!("rows" in answer)) throw new Refusal("Only a table can be had as CSV.");
    return csvResponse(answer, [query.get("counter"), query.get("data"), answer.from, answer.to].join(" "));
  }

  function explain(error: unknown): Response {
    if (error instanceof Refusal) return errorResponse(error.status, error.message);
    if (error instanceof Busy) return errorResponse(503, error.message, { "retry-after": "5" });
    // The counters refuse a range in this way. Anything else came from the store.
    return errorResponse(error instanceof RangeError ? 400 : 503, messageOf(error));
  }

  return async (request) => {
    const { method } = request;
    if (method !== "GET" && method !== "HEAD") {
      return errorResponse(405, "The dashboard only reads.", { allow: "GET, HEAD" });
    }
    const response = await respond(request).catch(explain);
    return method === "HEAD" ? new Response(null, response) : response;
  };
}
