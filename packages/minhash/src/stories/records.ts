// The values that a StoryIndex stores. docs/formats/minhash.md specifies them.
import { type Bytes, type FieldReader, float64, fromUtf8, type Payload, seal, toUtf8, unseal, varint } from "@pds/core";
import type { Hasher } from "@pds/hash";
import { MinHash } from "../signature/minhash";

export const SIGNATURE_SIZE = 128;

/** An article's id, and when it was first assigned. */
export interface Arrival {
  readonly id: string;
  readonly time: number;
}

/** An article whose story is not settled yet. */
export interface Pending extends Arrival {
  readonly state: "pending";
  readonly signature: MinHash;
  /** Earlier copies that have to be settled before this may begin a story. The list only grows. */
  readonly rivals: readonly string[];
}

/** The first article of a story. */
export interface First extends Arrival {
  readonly state: "first";
  readonly signature: MinHash;
}

/** Nothing is compared with a later article of a story, so it keeps no signature. */
export interface Follower {
  readonly state: "follower";
  readonly id: string;
  readonly story: string;
}

export type Article = Pending | First | Follower;

const TAGS = { band: 0, pending: 1, first: 2, follower: 3 };

function encodeText(text: string): Payload {
  const bytes = toUtf8(text);
  return [varint(bytes.length), bytes];
}

function decodeText(reader: FieldReader): string {
  return fromUtf8(reader.bytes(reader.varint()));
}

function decodeTime(reader: FieldReader): number {
  const time = reader.float64();
  reader.expect(Number.isSafeInteger(time), "time");
  return time;
}

function fieldsOf(article: Article): Payload {
  if (article.state === "follower") return encodeText(article.story);
  const rivals =
    article.state === "pending" ? [varint(article.rivals.length), ...article.rivals.flatMap(encodeText)] : [];
  return [float64(article.time), ...rivals, article.signature.toBytes()];
}

export function encodeArticle(article: Article, hasher: Hasher): Bytes {
  return seal("StoryRecord", hasher, [[TAGS[article.state]], ...fieldsOf(article)]);
}

export function decodeArticle(id: string, bytes: Uint8Array, hasher: Hasher): Article {
  const reader = unseal(bytes, "StoryRecord", hasher);
  const tag = reader.byte();
  if (tag === TAGS.follower) {
    const story = decodeText(reader);
    reader.expectEnd();
    return { state: "follower", id, story };
  }
  reader.expect(tag === TAGS.pending || tag === TAGS.first, "tag");
  const time = decodeTime(reader);
  const rivals: string[] = [];
  for (let left = tag === TAGS.pending ? reader.varint() : 0; left > 0; left--) rivals.push(decodeText(reader));
  const signature = MinHash.fromBytes(reader.bytes(reader.remaining), { hasher });
  reader.expect(signature.size === SIGNATURE_SIZE, "size");
  return tag === TAGS.first
    ? { state: "first", id, time, signature }
    : { state: "pending", id, time, signature, rivals };
}

export function encodeBand(members: readonly Arrival[], hasher: Hasher): Bytes {
  return seal("StoryRecord", hasher, [
    [TAGS.band],
    ...members.flatMap(({ id, time }) => [float64(time), ...encodeText(id)]),
  ]);
}

export function decodeBand(bytes: Uint8Array, hasher: Hasher): Arrival[] {
  const reader = unseal(bytes, "StoryRecord", hasher);
  reader.expect(reader.byte() === TAGS.band, "tag");
  const members: Arrival[] = [];
  while (reader.remaining > 0) members.push({ time: decodeTime(reader), id: decodeText(reader) });
  return members;
}
