// The browser's half of build.mjs. A link can bring its addresses along, as blocklist.html#check=ads.example.
import { RibbonFilter } from "@pds/ribbon";
import { hostOf } from "./host.mjs";

const blocked = RibbonFilter.fromJSON(document.getElementById("filter").textContent);
const addresses = document.getElementById("addresses");

function verdictOn(address) {
  const host = hostOf(address);
  if (host === undefined) return "not an address";
  // "Not listed" is certain. About one unlisted host in a million is called blocked.
  return blocked.has(host) ? "blocked" : "not listed";
}

function showVerdicts() {
  const list = document.getElementById("verdicts");
  list.replaceChildren();
  for (const line of addresses.value.split("\n")) {
    const address = line.trim();
    if (address === "") continue;
    list.appendChild(document.createElement("li")).textContent = `${address}: ${verdictOn(address)}`;
  }
}

function checkLinked() {
  addresses.value = new URLSearchParams(location.hash.slice(1)).getAll("check").join("\n");
  showVerdicts();
}

addresses.addEventListener("input", showVerdicts);
addEventListener("hashchange", checkLinked);
checkLinked();
