import type { ErrorAnswer } from "../api";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

/** On every response. The figures are behind someone's login, so no cache on the way may keep them. */
const ALWAYS = {
  "content-security-policy": POLICY,
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

type Headers = Record<string, string>;

export function textResponse(text: string, type: string, headers: Headers = {}, status = 200): Response {
  return new Response(text, { status, headers: { ...ALWAYS, "content-type": `${type}; charset=utf-8`, ...headers } });
}

export function jsonResponse(answer: object): Response {
  return textResponse(JSON.stringify(answer), "application/json");
}

export function errorResponse(status: number, error: string, headers?: Headers): Response {
  return textResponse(JSON.stringify({ error } satisfies ErrorAnswer), "application/json", headers, status);
}
