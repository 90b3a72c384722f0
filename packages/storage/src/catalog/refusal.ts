import { isCoded } from "@pds/core";

/**
 * The result of `useCatalog`, or undefined if the store refuses that one key, as an access rule may. Stores have no
 * common error for this. So it is a failure that comes twice, while `useAnotherKey` succeeds in between.
 */
export async function unlessRefused<T>(
  useCatalog: () => Promise<T>,
  useAnotherKey: () => Promise<unknown>,
): Promise<T | undefined> {
  function attempt(): Promise<T | undefined> {
    return useCatalog().catch((error) => (isCoded(error) ? Promise.reject(error) : undefined));
  }
  const result = await attempt();
  if (result !== undefined) return result;
  await useAnotherKey();
  return attempt();
}
