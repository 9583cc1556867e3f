import { bareCode } from "./languages.js";
import { browserMemory } from "./memory.js";

/** The languages that this student would like, the dearest first. */
export function wishes() {
  const linked = new URLSearchParams(location.search).get("lang");
  return [linked, browserMemory.get("language"), navigator.language].filter(Boolean).map(bareCode);
}

export function bestLanguage(served, spoken) {
  return [...wishes(), "en"].find((code) => served.includes(code)) ?? spoken;
}

export function rememberLanguage(code) {
  browserMemory.set("language", code);
  const address = new URL(location.href);
  address.searchParams.delete("lang"); // It would overrule the choice after a reload.
  history.replaceState(null, "", address);
}
