import { useEffect, useState } from "preact/hooks";
import type { ErrorAnswer } from "../src/api";
import { addressOf, type Query } from "./address";

export interface Failure {
  /** `refused` is the question's fault, `store` the store's, and `server` that of the way to the handler. */
  cause: "refused" | "store" | "server";
  message: string;
}

export interface Asked<T> {
  /** While a new one loads, this is the last. */
  answer?: T;
  failure?: Failure;
  isLoading: boolean;
}

/** A new object has the question asked again. */
export interface Round {
  /** The server is to read the store anew. */
  readonly isFresh: boolean;
}

const NO_SERVER: Failure = { cause: "server", message: "It may have stopped, or your login may have run out." };

async function fetchAnswer<T>(
  address: string,
  { isFresh }: Round,
  signal: AbortSignal,
): Promise<Omit<Asked<T>, "isLoading">> {
  try {
    const response = await fetch(address, { signal, headers: isFresh ? { "cache-control": "no-cache" } : {} });
    const body = await response.json();
    if (response.ok) return { answer: body };
    const { error: message } = body as Partial<ErrorAnswer>;
    const cause = ({ 400: "refused", 404: "refused", 503: "store" } as const)[response.status];
    return { failure: cause && typeof message === "string" ? { cause, message } : NO_SERVER };
  } catch {
    return { failure: NO_SERVER };
  }
}

/** Without a query it waits for one. */
export function useAnswer<T>(query: Query | undefined, round: Round): Asked<T> & { round: Round } {
  const address = query && addressOf(query);
  const [last, setLast] = useState<Omit<Asked<T>, "isLoading"> & { address?: string; round: Round }>({ round });
  useEffect(() => {
    if (address === undefined) return undefined;
    const controller = new AbortController();
    const { signal } = controller;
    // Only the first question of a round is asked afresh, and not each that the reader asks after it.
    const isFresh = round.isFresh && round !== last.round;
    void fetchAnswer<T>(address, { isFresh }, signal).then((outcome) => {
      if (!signal.aborted) setLast({ ...outcome, address, round });
    });
    return () => controller.abort();
  }, [address, round]);
  const isLoading = address === undefined || address !== last.address || (round.isFresh && round !== last.round);
  return { answer: last.answer, failure: last.failure, isLoading, round: last.round };
}

const REFRESH_EVERY = 10_000;

/** Calls `refresh` every ten seconds, while `isOn` and the page is in view. */
export function useRefresh(isOn: boolean, refresh: () => void): void {
  useEffect(() => {
    if (!isOn) return undefined;
    const ifSeen = (): void => void (document.hidden || refresh());
    const timer = setInterval(ifSeen, REFRESH_EVERY);
    document.addEventListener("visibilitychange", ifSeen);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", ifSeen);
    };
  }, [isOn]);
}
