// Checks a server's URL before a driver sees it. No message here repeats the text, which may hold a password.
import { UsageError } from "@pds/input";

/** What both Redis drivers are told, since each reads a URL in its own way. */
export interface RedisAddress {
  /** The scheme, the host and the port. */
  origin: string;
  host: string;
  username: string | undefined;
  password: string | undefined;
  database: number;
  family: number | undefined;
}

const REDIS_SETTINGS = ["db", "username", "password", "family"];

/** Drivers and servers print a host, a user, a database or a setting that is wrong, with all that was joined to it. */
function mayExposePassword(text: string, { username, host, pathname, search, hash, searchParams }: URL): boolean {
  // A bare / ? or # in a password makes a host of what is before it, and the rest a database or a setting's name.
  if (`${pathname}${[...searchParams.keys()]}${hash}`.includes("@")) return true;
  if (!username && /:\d+$/.test(host) && pathname === "" && search.includes("@")) return true;
  // URL escapes some of these in a user's name, so that is looked at in the text.
  if (/[&;=]/.test(host + pathname) || /^[^/]+\/\/[^:@/?]*[&;=]/.test(text)) return true;
  return [...searchParams].some(
    ([name, value]) => /[;\s]/.test(name) || (name !== "password" && /;|(pass\w*|pwd)\s*=/i.test(value)),
  );
}

function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && !mayExposePassword(text, url) && !/%(?![\da-f]{2})/i.test(text)) return url;
  throw new UsageError(
    "--store is not a valid URL. Put ? before the first setting and & before the others. In a name or password, write / as %2F, ? as %3F, # as %23, @ as %40, & as %26, ; as %3B, = as %3D and % as %25",
  );
}

export function postgresUrl(text: string): string {
  // A socket's URL has no host, as in postgres://me@/app?host=/run/postgresql. URL takes that only without a user or port.
  const hostless = /^[^/]+\/\/([^/?#]*@)?(?::(\d+))?([/?].*)?$/s.exec(text);
  if (!hostless) return parseUrl(text).href;
  const [, credentials = "", port, rest = ""] = hostless;
  const url = parseUrl(`postgres://${credentials}socket${rest}`);
  const settings = { user: decodeURIComponent(url.username), password: decodeURIComponent(url.password), port };
  for (const [name, value] of Object.entries(settings)) {
    if (value && !url.searchParams.has(name)) url.searchParams.set(name, value);
  }
  return `postgres://${url.pathname || "/"}${url.search}`;
}

export function redisAddress(text: string): RedisAddress {
  const { protocol, host, username, password, pathname, searchParams } = parseUrl(text);
  if ([...searchParams.keys()].some((name) => !REDIS_SETTINGS.includes(name))) {
    throw new UsageError(`--store: a Redis URL takes only the settings ${REDIS_SETTINGS.join(", ")}`);
  }
  const databases = [pathname.slice(1), ...searchParams.getAll("db")].filter(Boolean);
  if (databases.some((each) => !/^\d+$/.test(each)))
    throw new UsageError("--store: a Redis database is a number, as in /0");
  if (new Set(databases.map(Number)).size > 1) throw new UsageError("--store names two Redis databases");
  const family = searchParams.get("family");
  return {
    origin: `${protocol}//${host}`,
    host,
    username: decodeURIComponent(username) || searchParams.get("username") || undefined,
    password: decodeURIComponent(password) || searchParams.get("password") || undefined,
    database: Number(databases[0] ?? 0),
    family: family === null ? undefined : Number(family),
  };
}
