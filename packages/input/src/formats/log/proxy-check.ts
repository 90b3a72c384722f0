import { InputError } from "../../errors";
import { type ByteText, decode, quoted } from "../../text/byte-text";
import type { Source } from "../source";
import { isPrivate } from "./addresses";

/** Before its end, a log is judged on no fewer lines. */
const FEWEST_JUDGED = 20;

const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/**
 * How many lines one that is looked at stands for: about a hundredth of those so far, so that a million cost a thousand
 * looks. It is uneven, to be in step with no pattern in the log.
 */
function strideAt(line: number): number {
  return 1 + Math.floor((line / 50) * ((line * GOLDEN_RATIO) % 1));
}

/** The headers in which a proxy names its client. */
export const FORWARDING = ["x_forwarded_for", "x_real_ip", "cf_connecting_ip", "true_client_ip"];

/** Where most lines forward another address, `ip` is a proxy's, and would count all its clients as one. */
export class ProxyCheck {
  /** The next line to be noted. */
  nextLine = 0;
  private lines = 0;
  private forwarded = 0;
  /** The first line that forwards an address, of those from a private one if there are any. */
  private first = { line: 0, isPrivate: false, evidence: "" };

  /** `columns` name the two addresses. */
  note(line: number, peer: ByteText, client: ByteText | undefined, columns: readonly string[]): void {
    const weight = strideAt(line);
    this.nextLine = line + weight;
    this.lines += weight;
    if (client === undefined || client === peer) return;
    this.forwarded += weight;
    if (this.first.line > 0 && (this.first.isPrivate || !isPrivate(peer))) return;
    const advice = `In place of ip, give --column ${columns[1]} for the client, or ${columns[0]} for the peer`;
    const evidence = `ip is ${quoted(decode(peer))}, which forwards ${quoted(client)}. ${advice}`;
    this.first = { line, isPrivate: isPrivate(peer), evidence };
  }

  judge(source: Source, isAtEnd: boolean): void {
    const { line, evidence } = this.first;
    if (2 * this.forwarded > this.lines && (isAtEnd || this.lines >= FEWEST_JUDGED)) {
      throw new InputError(`${source.place(line)}: most lines come through a proxy: ${evidence}`);
    }
    // Its health checks may outnumber what a proxy forwards.
    if (isAtEnd && this.first.isPrivate) source.warn("proxy", line, `some lines come through a proxy: ${evidence}`);
  }
}
