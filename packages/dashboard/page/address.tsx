// All that the reader has chosen is in the address, so a view can be reloaded, shared and gone back to.
import type { AnchorHTMLAttributes, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";

const NAMES = ["counter", "zone", "range", "from", "to", "per", "key", "item", "search", "sort"] as const;

export type Choice = Partial<Record<(typeof NAMES)[number], string>>;

export type Query = Record<string, string | undefined>;

function readChoice(): Choice {
  const query = new URLSearchParams(location.search);
  return Object.fromEntries(NAMES.flatMap((name) => (query.has(name) ? [[name, query.get(name)]] : [])));
}

/** With the origin, since `fetch` refuses a relative address on a page whose own has a password in it. */
export function addressOf(query: Query): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return `${location.origin}${location.pathname}?${new URLSearchParams(given)}`;
}

/** Changes part of the choice. What is typed replaces the last entry of the history, and does not add one. */
export function choose(changes: Choice, how: "pushState" | "replaceState" = "pushState"): void {
  history[how](null, "", addressOf({ ...readChoice(), ...changes }));
  dispatchEvent(new PopStateEvent("popstate"));
}

export function useChoice(): Choice {
  const [choice, setChoice] = useState(readChoice);
  useEffect(() => {
    const follow = (): void => setChoice(readChoice());
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  return choice;
}

type LinkProps = Pick<AnchorHTMLAttributes, "children" | "class" | "title" | "aria-current" | "aria-label"> & {
  to: Choice;
  onFollow?(): void;
};

/** A real link, so that it can be opened in a new tab. A plain click follows it without loading the page again. */
export function Link({ to, onFollow, ...attributes }: LinkProps): VNode {
  function follow(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    choose(to);
    onFollow?.();
  }
  return <a {...attributes} href={addressOf({ ...readChoice(), ...to })} onClick={follow} />;
}
