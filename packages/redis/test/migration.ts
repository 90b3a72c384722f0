import { setTimeout } from "node:timers/promises";
import { redisCli } from "@pds/testing/redis";
import { expect } from "vitest";

/**
 * Moves a key's slot to the next node unless `target` names one, and awaits `meanwhile` both before and after the key itself moves.
 * False if no node has the key yet.
 */
export async function migrateSlotOf(nodes, key, meanwhile = () => setTimeout(20), target = undefined) {
  const source = nodes.find((node) => redisCli(node, "EXISTS", key) === "1");
  if (!source) return false;
  const destination = target ?? nodes[(nodes.indexOf(source) + 1) % nodes.length];
  const slot = redisCli(source, "CLUSTER", "KEYSLOT", key);
  const [from, to] = [source, destination].map((node) => redisCli(node, "CLUSTER", "MYID"));
  expect([
    redisCli(destination, "CLUSTER", "SETSLOT", slot, "IMPORTING", from),
    redisCli(source, "CLUSTER", "SETSLOT", slot, "MIGRATING", to),
  ]).toEqual(["OK", "OK"]);
  await meanwhile();
  expect(redisCli(source, "MIGRATE", destination.host, destination.port, key, 0, 5000)).toBe("OK");
  await meanwhile();
  for (const node of new Set([destination, source, ...nodes])) redisCli(node, "CLUSTER", "SETSLOT", slot, "NODE", to);
  return true;
}
