const MOST_CHARACTERS = 60;
const MOST_KEYS = 3;

function quote(text: string): string {
  return JSON.stringify(text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}...` : text);
}

function describePlainObject(object: object): string {
  const keys = Object.keys(object);
  if (keys.length === 0) return "an empty object";
  const shown = keys.slice(0, MOST_KEYS).map(quote).join(", ");
  return `an object with ${shown}${keys.length > MOST_KEYS ? ", ..." : ""}`;
}

/** A short rendering of any value, for the "got ..." part of a message. An object's values may be secret, and are left out. */
export function describe(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return "an array";
  // Generators and iterators have no named constructor, only a tag.
  const names: unknown[] = [Object.getPrototypeOf(value)?.constructor?.name, Reflect.get(value, Symbol.toStringTag)];
  const className = names.find((name): name is string => typeof name === "string" && name !== "" && name !== "Object");
  if (className === "Promise") return "a Promise (await it)";
  // A bundler puts an underscore before the name of a class that refers to itself.
  return className ? `an instance of ${className.replace(/^_/, "")}` : describePlainObject(value);
}
