import { browserMemory, tabMemory } from "./memory.js";

const ONCE_SHARED = ["title", "source", "targets", "microphone"]; // Version 0.1 kept these under no key.

let key = null;
let shelf = null;

export const currentKey = () => key;

/** What this browser remembers for the present key. Another key sees none of it. */
export const remembered = {
  get: (name) => browserMemory.get(`${shelf}.${name}`),
  set: (name, value) => browserMemory.set(`${shelf}.${name}`, value),
};

/** A key in the link is remembered, and taken out of the address bar before a projector shows it. */
export function takeKeyFromLink() {
  const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("key");
  if (given !== null) history.replaceState(null, "", location.pathname + location.search);
  if (!given) return;
  rememberKey(given);
  if (!key && tabMemory.get("lecture")?.key !== given) tabMemory.set("lecture", null);
}

/** A tab that is giving a lecture stays with its key, whatever happens in other tabs. */
export const storedKey = () => tabMemory.get("lecture")?.key ?? browserMemory.get("key");

export function rememberKey(given) {
  if (given !== browserMemory.get("key")) for (const name of ONCE_SHARED) browserMemory.set(name, null);
  browserMemory.set("key", given);
}

export async function useKey(given) {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(given));
  [key, shelf] = [given, new BigUint64Array(hash)[0].toString(36)];
  for (const name of ONCE_SHARED.filter((name) => browserMemory.get(name) !== null)) {
    remembered.set(name, browserMemory.get(name));
    browserMemory.set(name, null);
  }
}
