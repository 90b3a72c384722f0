import { hash } from "node:crypto";

export type Key = string | number;

const uuid = (i: number): string =>
  hash("md5", `${i}`).replace(/^(.{8})(.{4}).(.{3}).(.{3})/, (_, a, b, c, d) => `${a}-${b}-4${c}-a${d}-`);

/** The ith key of each kind. Every process makes the same ones. */
export const KEY_KINDS = {
  short: (i: number): Key => `user_${i}`,
  uuid,
  url: (i: number): Key =>
    `https://news.example.com/2026/10/08/world/a-long-article-title-here/${`${i}`.padStart(7, "0")}`,
  cjk: (i: number): Key => `新闻读者编号${i}`,
  integer: (i: number): Key => i,
};

export type KeyKind = keyof typeof KEY_KINDS;

/** Keys as they come off the wire. Passing through JSON flattens them, so that no contestant pays for joining their parts. */
export function makeKeys(kind: KeyKind, count: number, first = 0): Key[] {
  return JSON.parse(JSON.stringify(Array.from({ length: count }, (_, i) => KEY_KINDS[kind](first + i))));
}
