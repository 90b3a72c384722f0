/*
 * How an article gets its story, on a store that changes only one key atomically, with no lock and no waiting.
 *
 * A record goes from pending to first or follower by one write, and then never changes. So an id has one answer, whoever
 * makes that write, and any process can finish the work of one that died. To follow a story is always safe. What has to
 * be prevented is that two copies both become first. So before an article does:
 *
 *   1. It is recorded as pending, and then announced: it joins each of its bands and learns their members in one step.
 *   2. If a copy among them is first, it follows that.
 *   3. If a pending copy is earlier, by time and then id, it settles that one by these same steps, and looks again.
 *   4. It names itself as a rival in the record of each pending copy that is later, and looks again at what it found there.
 *   5. It becomes first by a write that fails if its own record has gained a rival. Then it looks again, at that one too.
 *
 * Take two copies that share a band. The band's writes have an order, so the second sees the first, whose record exists.
 * If the one it sees is settled, or is earlier and so gets settled, step 2 applies. Otherwise step 4 races the other's
 * step 5 on one key. If step 5 wins, step 4 finds a first article. If step 4 wins, the other must settle its rival before
 * itself. Either way only one becomes first. Step 3 leads only to earlier articles, so it ends, and a write fails only
 * once for each rival. Clocks decide who is earlier and nothing else, so they need not agree.
 *
 * A full band lists no newcomer, and drops nobody for one. When more copies race than it holds, those left out still see
 * its members, and meet each other in those members' records: as their rivals, or as the story that they follow. So the
 * ids that a member's record names are looked at too. Only a band that is full of other stories brings no copies together.
 */
import type { MinHash } from "../signature/minhash";
import type { Arrival, Article, First, Follower, Pending } from "./records";
import type { StorySettings, StoryStore } from "./story-store";

type Settled = First | Follower;

function byArrival(a: Arrival, b: Arrival): number {
  return a.time - b.time || (a.id < b.id ? -1 : 1);
}

function idsNamedBy(article: Article | undefined): readonly string[] {
  if (article?.state === "pending") return article.rivals;
  return article?.state === "follower" ? [article.story] : [];
}

function following({ id }: Pending, first: First): Follower {
  return { state: "follower", id, story: first.id };
}

/** One call of `assign`. */
export class Assignment {
  private readonly store: StoryStore;
  private readonly settings: StorySettings;
  /** The records as last seen. A pending one may be out of date, which every write to it finds out. */
  private readonly known = new Map<string, Article | undefined>();

  constructor(store: StoryStore, settings: StorySettings) {
    this.store = store;
    this.settings = settings;
  }

  async storyOf(id: string, signature: MinHash): Promise<string> {
    const { stored, members } = await this.store.glance(id, signature);
    const article =
      stored ??
      (await this.record({ state: "pending", id, time: this.settings.now(), signature, rivals: [] }, members));
    const settled = article.state === "pending" ? await this.settle(article) : article;
    return settled.state === "first" ? id : settled.story;
  }

  /** A copy of a known story follows it at once, and so takes no room in its bands. */
  private async record(article: Pending, members: readonly string[]): Promise<Article> {
    const first = (await this.copiesOf(article, members)).find((copy) => copy.state === "first");
    return this.write(article.id, (current) => current ?? (first ? following(article, first) : article));
  }

  private async settle(pending: Pending): Promise<Settled> {
    const members = await this.store.announce(pending);
    let article: Article = pending;
    while (article.state === "pending") article = await this.step(article, members);
    return article;
  }

  /** Takes the first of steps 2 to 5 that applies, and gives the article's record. */
  private async step(article: Pending, members: readonly string[]): Promise<Article> {
    const copies = await this.copiesOf(article, [...members, ...article.rivals]);
    const first = copies.find((copy) => copy.state === "first");
    if (first) {
      return this.write(article.id, (current = article) =>
        current.state === "pending" ? following(article, first) : current,
      );
    }
    const racing = copies.filter((copy) => copy.state === "pending").sort(byArrival);
    if (racing.length > 0 && byArrival(racing[0], article) < 0) {
      await this.settle(racing[0]);
      return article;
    }
    const unaware = racing.filter(({ rivals }) => !rivals.includes(article.id));
    if (unaware.length > 0) {
      await this.addRival(unaware, article.id);
      return article;
    }
    const { id, time, signature, rivals } = article;
    return this.write(id, (current = article) => {
      const isUnchanged = current.state === "pending" && current.rivals.length === rivals.length;
      return isUnchanged ? { state: "first", id, time, signature } : current;
    });
  }

  private async addRival(articles: readonly Pending[], rival: string): Promise<void> {
    const ids = articles.map(({ id }) => id);
    const standing = await this.store.edit(ids, (current) =>
      current?.state === "pending" && !current.rivals.includes(rival)
        ? { ...current, rivals: [...current.rivals, rival] }
        : current,
    );
    for (const [i, id] of ids.entries()) this.known.set(id, standing[i]);
  }

  private async write(id: string, edit: (current: Article | undefined) => Article): Promise<Article> {
    const [standing] = await this.store.edit([id], edit);
    this.known.set(id, standing);
    return standing as Article;
  }

  /** Of these articles and the ones that they name, those within the threshold and the window, the most similar first. */
  private async copiesOf(article: Pending, ids: readonly string[]): Promise<(Pending | First)[]> {
    const { threshold, window } = this.settings;
    const named = (await this.look(ids)).flatMap(idsNamedBy);
    return (await this.look([...ids, ...named]))
      .filter((other) => other !== undefined && other.state !== "follower")
      .filter(({ id, time }) => id !== article.id && Math.abs(time - article.time) <= window)
      .map((copy) => ({ copy, similarity: copy.signature.similarity(article.signature) }))
      .filter(({ similarity }) => similarity >= threshold)
      .sort((a, b) => b.similarity - a.similarity || byArrival(a.copy, b.copy))
      .map(({ copy }) => copy);
  }

  private async look(ids: readonly string[]): Promise<(Article | undefined)[]> {
    const distinct = [...new Set(ids)];
    const unknown = distinct.filter((id) => !this.known.has(id));
    const found = unknown.length > 0 ? await this.store.articles(unknown) : [];
    for (const [i, id] of unknown.entries()) this.known.set(id, found[i]);
    return distinct.map((id) => this.known.get(id));
  }
}
