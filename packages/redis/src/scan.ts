// Listing keys, which unlike any other operation has to find every server by itself.
import { sharedStart, unavailable } from "@pds/core";
import type { Scanned, ScanWishes } from "@pds/storage/internal";
import type { Node } from "./clients";
import { type Connection, textOf } from "./connection";
import { checkReachesAllKeys, type SlotRange, slotsSeenBy } from "./server";
import { endingInSlots, hasHashTag } from "./slots";

/** How often a cluster is scanned before giving up on one whose slots keep moving. */
const MOST_ROUNDS = 4;

/** A key's start as the caller gives it, and as the server has it, after the client's keyPrefix. */
interface Prefix {
  readonly given: string;
  readonly full: string;
  /** What the wanted keys hold, somewhere after it. */
  readonly inner: string;
}

function knownNodes(connection: Connection): Promise<Node[]> {
  return connection.waitFor(connection.driver.nodes());
}

function literally(text: string): string {
  return text.replace(/[\\*?[\]]/g, "\\$&");
}

async function* scanEach(connection: Connection, nodes: readonly Node[], prefix: Prefix): AsyncIterable<Scanned> {
  const pattern = `${literally(prefix.full)}*${prefix.inner && `${literally(prefix.inner)}*`}`;
  for (const node of nodes) {
    let cursor = "0";
    do {
      const reply = await connection.waitFor(node(["SCAN", cursor, "MATCH", pattern, "COUNT", "1000"]));
      const [next, keys] = reply as [unknown, unknown[]];
      cursor = textOf(next);
      yield { keys: keys.map((key) => prefix.given + textOf(key).slice(prefix.full.length)) };
    } while (cursor !== "0");
  }
}

/** Every node is asked, since the one that gave a slot away knows it before the others. */
async function presentSlots(connection: Connection): Promise<SlotRange[]> {
  const views = await Promise.all((await knownNodes(connection)).map((node) => slotsSeenBy(connection, node)));
  return views.flat();
}

function layoutOf(slots: readonly SlotRange[]): string {
  return [...new Set(slots.map(({ first, last, owner }) => `${first}-${last} ${owner}`))].sort().join();
}

/** A client learns of a new primary only when it is redirected there. So it is sent to a key of each. */
async function visitPrimaries(connection: Connection, slots: readonly SlotRange[], prefix: Prefix): Promise<void> {
  const byOwner = new Map(slots.map((range) => [range.owner, range]));
  const endings = hasHashTag(prefix.full)
    ? [""]
    : Array.from(byOwner.values(), ({ first, last }) => endingInSlots(prefix.full, first, last));
  await Promise.all(endings.map((ending) => connection.fullKey(prefix.given + ending)));
}

/** A slot that moves during a scan may go from a node that is still to come to one that is done, so that is scanned again. */
async function* scanCluster(connection: Connection, prefix: Prefix): AsyncIterable<Scanned> {
  let slots = await presentSlots(connection);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    await visitPrimaries(connection, slots, prefix);
    yield* scanEach(connection, await knownNodes(connection), prefix);
    const before = layoutOf(slots);
    slots = await presentSlots(connection);
    if (layoutOf(slots) === before) return;
  }
  throw unavailable("The cluster's slots kept moving, so a scan could miss keys. Try again after the resharding.");
}

/** The keys that start with some text. One may come twice. */
export async function* scan(
  connection: Connection,
  start: string,
  { containing = [] }: ScanWishes = {},
): AsyncIterable<Scanned> {
  await checkReachesAllKeys(connection);
  const prefix = { given: start, full: await connection.fullKey(start), inner: sharedStart(containing) };
  if (connection.driver.isCluster) yield* scanCluster(connection, prefix);
  else yield* scanEach(connection, await knownNodes(connection), prefix);
}
