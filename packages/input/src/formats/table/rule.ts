/** The line that psql, mysql, sqlcmd and Markdown draw under a header, or around a table. */
const RULE = /^[-+|:,;\s]*$/;

/** Dashes alone are a rule only under the header. Elsewhere they may be a value. */
export function isRule(cells: readonly string[], isUnderHeader: boolean): boolean {
  const text = cells.join();
  return RULE.test(text) && text.includes(isUnderHeader ? "--" : "-+");
}
