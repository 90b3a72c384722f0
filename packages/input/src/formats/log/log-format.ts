// Turns the format from an nginx or Apache configuration into the variables of a line and the text between them.

import { UsageError } from "../../errors";
import { type ByteText, toByteText } from "../../text/byte-text";

export interface Variable {
  /** nginx's name for it, without the `$`. Apache's directives get the same names. */
  name: string;
  /** How the format spells it, without `$` or `%{}`. */
  spelling: string;
  /** Text of the value's own shape, which shows the separators that it has inside. */
  example: ByteText;
  /** The text between it and the next variable, or the line's end. */
  after: ByteText;
}

export interface LogFormat {
  before: ByteText;
  variables: Variable[];
}

const COMMON = '%h %l %u %t "%r" %>s %b';
const COMBINED = `${COMMON} "%{Referer}i" "%{User-Agent}i"`;
const NICKNAMES = new Map([
  ["common", COMMON],
  ["combined", COMBINED],
  ["vhost_combined", `%v:%p ${COMBINED}`],
]);

const APACHE_NAMES: Record<string, string> = {
  a: "remote_addr",
  A: "server_addr",
  b: "body_bytes_sent",
  B: "body_bytes_sent",
  h: "remote_addr",
  H: "server_protocol",
  l: "identity",
  m: "request_method",
  O: "bytes_sent",
  p: "server_port",
  q: "query_string",
  r: "request",
  s: "status",
  t: "time_local",
  T: "request_time",
  u: "remote_user",
  U: "uri",
  v: "server_name",
  V: "host",
};
/** For the directives that take a name in braces. */
const APACHE_PREFIXES: Record<string, string> = { i: "http_", o: "sent_http_", C: "cookie_", e: "", n: "", x: "" };

const EXAMPLES = new Map([
  ["time_local", "0/0/0:0:0:0 0"],
  ["time_iso8601", "0-0-0T0:0:0:0"],
  ["msec", "0.0"],
  ["request_time", "0.0"],
]);
const STRFTIME_EXAMPLES: Record<string, string> = {
  T: "0:0:0",
  X: "0:0:0",
  R: "0:0",
  F: "0-0-0",
  D: "0/0/0",
  r: "0:0:0 0",
  c: "0 0 0 0:0:0 0",
};

const NGINX_VARIABLE = /\$(?:\{(\w+)\}|(\w+))/g;
const APACHE_DIRECTIVE = /%%|%[<>]?!?[\d,]*(?:\{([^}]*)\})?[<>]?(\^?[a-zA-Z]{2}(?<=\^..)|[a-zA-Z])/g;
const QUOTED_STRING = /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'/gs;

/** The format itself, from a whole directive, its quoted strings or the bare text. */
function bareFormat(given: string): string {
  const text = given.trim();
  const directive = /^(?:log_format\s+\S+\s+(?:escape=\w+\s+)?|LogFormat\s+|CustomLog\s+(?:"[^"]*"|\S+)\s+)/i.exec(
    text,
  );
  const rest = text.slice(directive?.[0].length ?? 0);
  const strings = [...rest.matchAll(QUOTED_STRING)].map(([, double, single]) => double ?? single);
  // Without a directive, double quotes may be the log's own, as in `"$remote_addr" "$request"`.
  const isQuoted = directive ? /^["']/.test(rest) : /^'.*';?$|^"([^"\\]|\\.)* ([^"\\]|\\.)*"( +\w+|;)?$/s.test(rest);
  const pieces = /^log_format/i.test(text) || rest.startsWith("'") ? strings : strings.slice(0, 1);
  const format = isQuoted ? pieces.join("") : directive ? rest.replace(/;$/, "") : given;
  const unescaped = format.replace(/\\(["'\\tn])/g, (_, mark: string) => ({ t: "\t", n: "\n" })[mark] ?? mark);
  return NICKNAMES.get(unescaped.toLowerCase()) ?? unescaped.replace(/\n$/, "");
}

function apacheVariable(argument: string | undefined, letter: string): Omit<Variable, "after"> {
  if (argument === undefined)
    return { name: APACHE_NAMES[letter] ?? `%${letter}`, spelling: `%${letter}`, example: "" };
  if (letter === "t") {
    const template = argument.replace(/^(begin|end):/, "");
    const example = template.replace(/%(.)/g, (_, code: string) => STRFTIME_EXAMPLES[code] ?? "0");
    return { name: "time_formatted", spelling: "time", example: toByteText(example) };
  }
  if (letter in APACHE_PREFIXES) {
    const name = APACHE_PREFIXES[letter] + argument.toLowerCase().replaceAll("-", "_");
    return { name, spelling: argument, example: "" };
  }
  // With an argument, as in %{c}a, it is a variant that must not be taken for the usual one.
  const name = argument === "c" && "ah".includes(letter) ? "realip_remote_addr" : `%{${argument}}${letter}`;
  return { name, spelling: `%{${argument}}${letter}`, example: "" };
}

/** Apache builds one time of several directives, as in `%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t`. */
function joinTimes(variables: readonly Variable[]): Variable[] {
  const joined: Variable[] = [];
  for (const variable of variables) {
    const last = joined.at(-1);
    const isFragment = /^(0|[mu]sec_frac|0:0(:0)?( ?0)?)$/.test(variable.example);
    if (last?.name === "time_formatted" && variable.name === last.name && isFragment && last.after.length <= 1) {
      last.example += last.after + variable.example;
      last.after = variable.after;
    } else {
      joined.push(variable);
    }
  }
  return joined;
}

export function parseLogFormat(given: string): LogFormat {
  const text = bareFormat(given);
  const isNginx = text.search(NGINX_VARIABLE) >= 0;
  const format: LogFormat = { before: "", variables: [] };
  function addText(literal: string): void {
    const last = format.variables.at(-1);
    if (last) last.after += toByteText(literal);
    else format.before += toByteText(literal);
  }
  let copied = 0;
  for (const { 0: whole, 1: braced, 2: bare, index } of text.matchAll(isNginx ? NGINX_VARIABLE : APACHE_DIRECTIVE)) {
    addText(text.slice(copied, index));
    copied = index + whole.length;
    if (whole === "%%") {
      addText("%");
      continue;
    }
    const name = (braced ?? bare).toLowerCase();
    const variable = isNginx ? { name, spelling: name, example: "" } : apacheVariable(braced, bare);
    if (/>.*s$/.test(whole) && bare === "s") variable.spelling = "%>s";
    // Apache's %t writes its own brackets.
    const isBracketed = variable.spelling === "%t";
    if (isBracketed) addText("[");
    format.variables.push({
      ...variable,
      example: EXAMPLES.get(variable.name) ?? variable.example,
      after: isBracketed ? "]" : "",
    });
  }
  addText(text.slice(copied));
  if (format.variables.length === 0) {
    throw new UsageError(
      "--log-format names no variable such as $remote_addr or %h. Put it in single quotes, so that the shell leaves it alone",
    );
  }
  // Apache's %s is the status before any redirect within the server, and %>s the one that the client got.
  const hasFinalStatus = format.variables.some(({ spelling }) => spelling === "%>s");
  for (const each of format.variables) if (hasFinalStatus && each.spelling === "%s") each.name = "original_status";
  return { before: format.before, variables: joinTimes(format.variables) };
}
