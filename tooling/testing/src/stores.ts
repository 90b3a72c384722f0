import { expect } from "vitest";

export const put = (key, value, ttl?) => ({ key, ttl, apply: () => Buffer.from(`${value}`) });
export const increment = (key) => ({ key, apply: (current) => Buffer.from(`${Number(current ?? 0) + 1}`) });

export const CATALOG = "pds-catalog";

/** The keys of the data, which the catalogue's is not. */
export async function keysOf(store, prefix = "") {
  const keys = [];
  for await (const key of store.keys(prefix)) if (key !== CATALOG) keys.push(key);
  return keys.sort();
}

/** Sends the catalogue's calls to `inner`, so that a spy or a fault in `store` meets only those for the data. */
export function sparingCatalog(store, inner) {
  return {
    ...forwarding(store),
    read: (keys) => (keys[0] === CATALOG ? inner : store).read(keys),
    update: (changes) => (changes[0]?.key === CATALOG ? inner : store).update(changes),
  };
}

/** A wrapper such as users write for metrics: the four methods, and nothing else of the store. */
export function forwarding(store) {
  return {
    read: (keys) => store.read(keys),
    update: (changes) => store.update(changes),
    delete: (keys) => store.delete(keys),
    keys: (prefix) => store.keys(prefix),
  };
}

/** One that also makes each change anew, so that nothing but its three fields gets through. */
export function rebuilding(store) {
  const rebuilt = ({ key, ttl, apply }) => ({ key, ttl, apply: (current) => apply(current) });
  return { ...forwarding(store), update: (changes) => store.update(changes.map(rebuilt)) };
}

/** What our own stores do beyond the contract: they share no memory with the caller, and explain a bad change. */
export async function expectCareful(store) {
  const given = Uint8Array.of(1, 2);
  await store.update([{ key: "kept", apply: () => given }]);
  for (const value of [given, ...(await store.read(["kept"]))]) value.fill(7);
  const reason = new Error("refused");
  const spoil = (current) => {
    current.fill(0);
    throw reason;
  };
  const changes = [
    { key: "kept", apply: spoil },
    { key: "kept", apply: () => "text" },
    put("kept", "new", -1),
    put(5, "a number"),
    put("lone\ud800", "surrogate", 1e300),
  ];
  expect((await store.update(changes)).map((result) => result.reason)).toEqual([
    reason,
    expect.any(TypeError),
    expect.any(RangeError),
    expect.any(TypeError),
    undefined,
  ]);
  expect(await store.read(["kept", "lone\ufffd"])).toEqual([Buffer.of(1, 2), Buffer.from("surrogate")]);
}
