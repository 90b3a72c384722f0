import type { JobName } from "../jobs/all";

export interface JobNote {
  /** The heading that it shares with its neighbours. */
  topic: string;
  title: string;
  /** What it measures. */
  about: string;
  /** Finds, by its name, the figure that stands for a structure at the top of the report. */
  headline?: RegExp;
}

const COUNTING = "Counting visitors";
const STORES = "Stores";
const FILTERS = "Filters";
const SKETCHES = "Frequencies, quantiles and similarity";
const TOOLS = "The command and the hashers";

/** In the order of the report. */
export const JOB_NOTES: Record<JobName, JobNote> = {
  small: {
    topic: COUNTING,
    title: "Small sketches",
    about: "The size of a HyperLogLog that holds few items, as most pages' sketches do, averaged over many of them.",
  },
  scaling: {
    topic: COUNTING,
    title: "A sketch as it fills",
    about: "Whether adding to one HyperLogLog slows down as it takes in more items.",
  },
  counter: {
    topic: COUNTING,
    title: "Counting by page and day",
    about: "What UniqueCounter's choice of the right page and day costs, over adding to one bare sketch.",
  },
  dashboard: {
    topic: COUNTING,
    title: "Dashboard queries",
    about: "The time to save and open a sketch, to count a busy year, and to draw a rolling series.",
  },
  theta: {
    topic: COUNTING,
    title: "Theta sketches",
    about: "The speed and size of ThetaSketch, and its error on the overlap of two sets, beside HyperLogLog's.",
    headline: /overlap of 1%/,
  },
  redis: {
    topic: STORES,
    title: "Redis",
    about: "Counting visits in the process and flushing them to a local Redis, against sending it each visit.",
  },
  sizes: {
    topic: STORES,
    title: "Stored sizes",
    about:
      "The bytes of one user's history and of one page's visitors in a day, as saved and as a local Redis holds them.",
  },
  views: {
    topic: STORES,
    title: "Page views",
    about: "Adding views up in the process and flushing them to a local Redis, against sending it each view.",
  },
  top: {
    topic: STORES,
    title: "Top pages",
    about: "The time to rank a site's pages by visitors in each store, which reads a sketch for every page and day.",
  },
  postgres: {
    topic: STORES,
    title: "PostgreSQL",
    about: "Counting visits in the process and flushing them to a local PostgreSQL, against a row for each visitor.",
  },
  sqlite: {
    topic: STORES,
    title: "SQLite",
    about: "How time and peak memory grow with the number of small sketches in one flush to a SQLite file.",
  },
  stalls: {
    topic: STORES,
    title: "Pauses of the event loop",
    about: "The longest time for which a large flush or count keeps a server from its other work, in each store.",
  },
  large: {
    topic: FILTERS,
    title: "A large Bloom filter",
    about: "Batches against single calls, on a full BloomFilter where most of the time is spent waiting for memory.",
  },
  claims: {
    topic: FILTERS,
    title: "What each user has seen",
    about:
      "SeenHistory's claims against an exact set or table on the same server, and its size and errors as it merges devices' histories.",
  },
  frontier: {
    topic: FILTERS,
    title: "A growing filter in Redis",
    about: "What a shared filter that grows pays in memory and time, over one whose final size was known in advance.",
    headline: /memory/,
  },
  guard: {
    topic: FILTERS,
    title: "A guard in front of PostgreSQL",
    about: "The queries and time that a SharedBloomFilter saves when most lookups are of rows that do not exist.",
  },
  cuckoo: {
    topic: FILTERS,
    title: "Cuckoo filter",
    about: "The speed, size and errors of CuckooFilter, which can delete, beside BloomFilter and other libraries.",
    headline: /size and errors/,
  },
  ribbon: {
    topic: FILTERS,
    title: "Ribbon filter",
    about: "The size, speed and cost of building RibbonFilter, which holds a fixed set, beside other filters.",
    headline: /size and errors/,
  },
  frequency: {
    topic: SKETCHES,
    title: "Most frequent items",
    about: "The speed, size and errors of TopK and CountMinSketch on skewed streams, beside a Map and bloom-filters.",
    headline: /TopK against/,
  },
  quantiles: {
    topic: SKETCHES,
    title: "Quantiles",
    about: "The speed, size and worst relative error of QuantileSketch, beside other libraries and the exact answer.",
    headline: /speed against/,
  },
  minhash: {
    topic: SKETCHES,
    title: "Similar sets",
    about: "How quickly and how well MinHash estimates the overlap of sets and finds near-duplicates.",
    headline: /speed against/,
  },
  stories: {
    topic: SKETCHES,
    title: "Stories",
    about:
      "Whether StoryIndex slows down as its store takes in a hundred times as many articles, in each store. The articles are assigned in memory and copied into each store in bulk; only the calls after that are timed.",
  },
  command: {
    topic: TOOLS,
    title: "The pds command",
    about:
      "Wall time, processor time and peak memory on large files, beside the usual shell tools, which are exact, and DuckDB.",
  },
  interop: {
    topic: TOOLS,
    title: "Other systems' formats",
    about: "What it costs to use other systems' filters, sketches and hashes, over this project's own.",
  },
  hashers: {
    topic: TOOLS,
    title: "Hashers",
    about: "The speed of adding to a sketch with xxhash64 and with the default murmur64a, as items get longer.",
  },
};
