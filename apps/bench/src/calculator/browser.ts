// The calculator's script, for the elements of ../report/calculator.ts. It writes only text into them, never HTML.
import { planBloomFilter } from "@pds/bloom";
import { parseErrorRate } from "@pds/input/amounts";
import { countOf, formatCount, formatMemory } from "../printing/units";
import { estimateBloom } from "../sizing/estimates";
import { readItems, readKeyLength, type Size } from "../sizing/size";
import { overfillChart } from "./overfill-chart";
import { type Offer, offersFor } from "./structures";
import { runTrial, trialCapacity } from "./trial";

const byId = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;
const fillButton = byId<HTMLButtonElement>("fill");

/** The size of the Bloom filter on show, if there is one. */
let filterSize: Size | undefined;
let trial = new AbortController();

/** A field's number, or undefined once a message stands beside it. */
function readField(id: keyof Size, read: (text: string) => number): number | undefined {
  const input = byId<HTMLInputElement>(id);
  let value: number | undefined;
  let message = "";
  try {
    value = read(input.value);
  } catch (error) {
    message = (error as Error).message;
  }
  input.setAttribute("aria-invalid", `${value === undefined}`);
  byId(`${id}-message`).textContent = message;
  return value;
}

function readSize(): Size | undefined {
  const items = readField("items", readItems);
  const errorRate = readField("errorRate", parseErrorRate);
  const keyLength = readField("keyLength", readKeyLength);
  return items && errorRate && keyLength ? { items, errorRate, keyLength } : undefined;
}

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function offerItem({ name, purpose, code, memoryBytes, note = "" }: Offer): HTMLElement {
  const title = element("span", element("b", name), " ", element("small", purpose));
  if (memoryBytes === undefined) return element("li", title, element("strong", "cannot"), element("p", note));
  return element("li", title, element("strong", formatMemory(memoryBytes)), element("code", code));
}

function drawChart(): void {
  const holder = byId("overfill");
  if (filterSize) holder.replaceChildren(overfillChart(filterSize, holder.clientWidth));
}

function showFilter(size: Size): void {
  const { bits, hashes } = planBloomFilter({ capacity: size.items, errorRate: size.errorRate });
  const shape = `${formatCount(bits)} bits, ${(bits / size.items).toFixed(1)} for each item`;
  byId("plan").textContent =
    `It has ${shape}, and ${hashes} ${hashes === 1 ? "hash" : "hashes"}. ` +
    "Given more items than it was made for, it still misses none, but its error rate climbs:";
  fillButton.textContent = `Fill a real filter with ${countOf(trialCapacity(size), "item")}`;
  drawChart();
}

function update(): void {
  trial.abort();
  fillButton.disabled = false;
  byId("trial").textContent = "";
  const size = readSize();
  filterSize = size && estimateBloom(size).note === undefined ? size : undefined;
  byId("answers").hidden = !size;
  byId("bloom").hidden = !filterSize;
  if (size) byId("estimates").replaceChildren(...offersFor(size).map(offerItem));
  if (filterSize) showFilter(filterSize);
}

async function fill(): Promise<void> {
  if (!filterSize) return;
  trial = new AbortController();
  const { signal } = trial;
  fillButton.disabled = true;
  byId("trial").textContent = "Filling…";
  const result = await runTrial(filterSize, signal).catch((error: Error) => `It failed: ${error.message}`);
  if (signal.aborted) return;
  byId("trial").textContent = result;
  fillButton.disabled = false;
}

document.querySelector(".fields")?.addEventListener("input", update);
fillButton.addEventListener("click", fill);
window.addEventListener("resize", drawChart);
update();
