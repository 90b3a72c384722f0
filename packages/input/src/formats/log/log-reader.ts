import { stripVTControlCharacters } from "node:util";
import { ESCAPE } from "../../bytes/ascii";
import { RowError } from "../../errors";
import type { ByteText } from "../../text/byte-text";
import type { Passage } from "../../text/passages";
import { DOCKER_ADVICE } from "../format-reader";
import { LineReader } from "../line-reader";
import { addressIn } from "./addresses";
import { type LogColumn, logColumn, unknownLogColumn } from "./log-columns";
import { FORWARDING, ProxyCheck } from "./proxy-check";

/** The base of the logs' readers. Each names its fields and splits a line into them, and this makes columns of those. */
export abstract class LogReader extends LineReader {
  /** Undefined for a column that the present fields lack. */
  protected columns: (LogColumn | undefined)[] = [];
  /** Where `ip` is asked for and may be a proxy's: its field, and then those that may name the client. */
  private clients: LogColumn[] = [];
  private readonly proxies = new ProxyCheck();

  /** A field of the line that was split last. Empty if the line lacks it. */
  protected abstract valueAt(index: number): ByteText;

  override read(passage: Passage): void {
    super.read(passage);
    this.proxies.judge(this.source, false);
  }

  override finish(): void {
    this.proxies.judge(this.source, true);
  }

  /** A log's first names must have every column. Later ones need not. */
  protected setNames(names: readonly string[], spellings = names): void {
    const { wanted, path } = this.source;
    const isFirst = this.columns.length === 0;
    this.columns = wanted.map(({ name }) => logColumn(name, names, spellings));
    const unknown = wanted[this.columns.indexOf(undefined)];
    if (isFirst && unknown) throw unknownLogColumn(path, unknown, names);
    const peer = logColumn("ip", names);
    const isUnnamed = this.columns.some(
      (column) => column?.index === peer?.index && /^(ip|\d+)$/i.test(`${column?.name}`),
    );
    const headers = FORWARDING.flatMap((name) => logColumn(name, names) ?? []);
    const mayBeProxy = peer && isUnnamed && headers.length > 0 && headers.every(({ index }) => index !== peer.index);
    this.clients = mayBeProxy ? [{ ...peer, name: names[peer.index] }, ...headers] : [];
  }

  /** A log captured from a terminal may have colour codes in it. */
  protected lineAt(start: number, end: number): ByteText {
    // A slice would keep its whole passage alive until the next look, which makes V8 double its young generation.
    const line = this.isSampled ? this.bytes.toString("latin1", start, end) : this.text.slice(start, end);
    if (line.startsWith('{"log":"')) throw new RowError(DOCKER_ADVICE);
    return this.bytes[start] === ESCAPE ? stripVTControlCharacters(line) : line;
  }

  protected get isSampled(): boolean {
    return this.line >= this.proxies.nextLine && this.clients.length > 0;
  }

  protected setFields(): true {
    const { columns, clients } = this;
    for (let field = 0; field < columns.length; field++) {
      const column = columns[field];
      this.sink.fields.setLogText(field, column?.extract(this.valueAt(column.index)));
    }
    if (!this.isSampled) return true;
    const [peer, ...forwarded] = clients.map(({ index, extract }) => extract(this.valueAt(index)));
    const header = Math.max(0, forwarded.findIndex(addressIn));
    if (peer)
      this.proxies.note(this.line, peer, addressIn(forwarded[header]), [clients[0].name, clients[header + 1].name]);
    return true;
  }
}
