// What stands in place of the figures when there are none.
import type { VNode } from "preact";
import type { Failure } from "./asking";
import { Icon } from "./icons";
import { Placeholder } from "./parts";

const IMPORT = `pds import access.log \\
  --store sqlite:site.db \\
  --column ip --by path \\
  --count views`;

const COUNT = `import { SumCounter } from "@pds/analytics";

const views = new SumCounter({ store, prefix: "views" });
views.add("/pricing");`;

export function EmptyStore(): VNode {
  return (
    <section class="card state">
      <span class="emblem">
        <Icon name="bars" />
      </span>
      <h1>Nothing has been counted yet</h1>
      <p>A counter appears here by itself, a few seconds after its first write to this store.</p>
      <h2>Import a log into this store</h2>
      <pre>{IMPORT}</pre>
      <h2>Or count from your service</h2>
      <pre>{COUNT}</pre>
    </section>
  );
}

const HEADINGS: Record<Failure["cause"], string> = {
  refused: "That cannot be shown",
  store: "The store cannot be read",
  server: "The server is not answering",
};

export function Failed({ failure: { cause, message }, retry }: { failure: Failure; retry(): void }): VNode {
  const isOutage = cause !== "refused";
  return (
    <section class={`card state ${isOutage ? "outage" : ""}`} role="alert">
      <span class="emblem">
        <Icon name="warning" />
      </span>
      <h2 class="headline">{HEADINGS[cause]}</h2>
      {cause === "store" ? <pre>{message}</pre> : <p>{message}</p>}
      {isOutage && <p>This page tries again every ten seconds.</p>}
      <button type="button" class="button primary" onClick={retry}>
        {isOutage ? "Try now" : "Show the latest data"}
      </button>
    </section>
  );
}

export function Loading(): VNode {
  return (
    <div class="stack" role="status" aria-label="Loading">
      <Placeholder shape="figure" />
      <div class="card">
        <Placeholder shape="plot" />
      </div>
    </div>
  );
}
