// Spares a database the lookups of keys that it does not have.
import { BloomFilter } from "@pds/bloom";
import Database from "libsql";

const database = new Database(":memory:");
database.exec("CREATE TABLE products (sku TEXT PRIMARY KEY)");
const insert = database.prepare("INSERT INTO products VALUES (?)");
const select = database.prepare("SELECT sku FROM products WHERE sku = ?");
const known = new BloomFilter({ capacity: 10_000, errorRate: 0.01 });
let queries = 0;

function addProduct(sku) {
  // The filter first: a row that it does not know would be unreachable.
  known.add(sku);
  insert.run(sku);
}

function findProduct(sku) {
  if (!known.has(sku)) return undefined;
  queries++;
  return select.get(sku);
}

for (let i = 0; i < 10_000; i++) addProduct(`sku-${i}`);
let found = 0;
for (let i = 9000; i < 110_000; i++) if (findProduct(`sku-${i}`)) found++;
console.log(`Found ${found} products; ${queries - found} of 100000 misses reached the database`);
