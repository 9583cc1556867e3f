import { byId } from "./elements.js";
import { browserMemory } from "./memory.js";

const field = byId("key");

/** A key in the link is remembered, and taken out of the address bar before a projector shows it. */
export function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("key");
  if (key !== null) history.replaceState(null, "", location.pathname + location.search);
  if (key) browserMemory.set("key", key);
  showKey();
}

export function currentKey() {
  browserMemory.set("key", field.value.trim());
  return browserMemory.get("key");
}

export function forgetKey() {
  browserMemory.set("key", null);
  showKey();
  field.focus();
}

export function showKey() {
  field.value = browserMemory.get("key") ?? "";
  byId("key-field").hidden = Boolean(field.value);
  byId("forget").hidden = !field.value;
}
