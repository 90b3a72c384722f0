// What Intl cannot be asked about a zone's name: given "asia/kolkata", Node answers with its alias "Asia/Calcutta".

/** The parts of the time zone database's links that are not simply capitalised. */
const IRREGULAR = [
  ...["US", "GB", "NZ", "CHAT", "SU", "ACT", "LHI", "NSW", "IN"],
  ...["BajaNorte", "BajaSur", "ComodRivadavia", "DeNoronha", "EasterIsland"],
];

/** Such as PRC, CET or EST5EDT. */
const ABBREVIATION = /^[a-z]{3}(\d+([a-z]{3})?)?$/i;

function capitalised(word: string): string {
  const irregular = IRREGULAR.find((known) => known.toLowerCase() === word.toLowerCase());
  return irregular ?? word[0].toUpperCase() + word.slice(1).toLowerCase();
}

/** For a name that is a link to another zone. */
export function usualCase(name: string): string {
  return ABBREVIATION.test(name) ? name.toUpperCase() : name.replace(/[a-z]+/gi, capitalised);
}

/** The only IANA names of three letters. Intl takes others too, each for one place of many: BST is Dhaka to it. */
const IANA_ABBREVIATION = /^(CET|EET|EST|GMT|HST|MET|MST|PRC|ROC|ROK|UCT|UTC|WET)$/i;

/** False for the names that Intl takes and the time zone database does not have. */
export function isIanaName(name: string): boolean {
  return /^[a-z]{3}$/i.test(name) ? IANA_ABBREVIATION.test(name) : !/^SystemV\//i.test(name);
}

/**
 * The names that one zone's stored keys may have. The first is the present one, and some runtimes report the place's
 * former name instead. The abbreviations are refused as options, but keys were written under them.
 */
const SYNONYMS = [
  ["Africa/Asmara", "Africa/Asmera"],
  ["Africa/Cairo", "ART"],
  ["Africa/Maputo", "CAT"],
  ["Africa/Nairobi", "EAT"],
  ["America/Anchorage", "AST"],
  ["America/Argentina/Buenos_Aires", "America/Buenos_Aires", "AGT"],
  ["America/Argentina/Catamarca", "America/Catamarca"],
  ["America/Argentina/Cordoba", "America/Cordoba"],
  ["America/Argentina/Jujuy", "America/Jujuy"],
  ["America/Argentina/Mendoza", "America/Mendoza"],
  ["America/Atikokan", "America/Coral_Harbour"],
  ["America/Chicago", "CST"],
  ["America/Indiana/Indianapolis", "America/Indianapolis", "IET"],
  ["America/Kentucky/Louisville", "America/Louisville"],
  ["America/Los_Angeles", "PST"],
  ["America/Nuuk", "America/Godthab"],
  ["America/Phoenix", "PNT"],
  ["America/Puerto_Rico", "PRT"],
  ["America/Sao_Paulo", "BET"],
  ["America/St_Johns", "CNT"],
  ["Asia/Dhaka", "BST"],
  ["Asia/Ho_Chi_Minh", "Asia/Saigon", "VST"],
  ["Asia/Karachi", "PLT"],
  ["Asia/Kathmandu", "Asia/Katmandu"],
  ["Asia/Kolkata", "Asia/Calcutta", "IST"],
  ["Asia/Shanghai", "CTT"],
  ["Asia/Tokyo", "JST"],
  ["Asia/Yangon", "Asia/Rangoon"],
  ["Asia/Yerevan", "NET"],
  ["Atlantic/Faroe", "Atlantic/Faeroe"],
  ["Australia/Darwin", "ACT"],
  ["Australia/Sydney", "AET"],
  ["Europe/Kyiv", "Europe/Kiev"],
  ["Europe/Paris", "ECT"],
  ["Pacific/Apia", "MIT"],
  ["Pacific/Auckland", "NST"],
  ["Pacific/Chuuk", "Pacific/Truk"],
  ["Pacific/Guadalcanal", "SST"],
  ["Pacific/Kanton", "Pacific/Enderbury"],
  ["Pacific/Pohnpei", "Pacific/Ponape"],
];

/** Every name of this zone that is known without asking a store, the present one first. */
export function synonymsOf(name: string): readonly string[] {
  return SYNONYMS.find((names) => names.includes(name)) ?? [name];
}
