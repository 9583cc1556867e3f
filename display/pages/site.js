import { byId, setText } from "./elements.js";
import { say } from "./wording.js";

const PATIENCE_SECONDS = 15;

export const codeInAddress = () => location.pathname.split("/").pop().replace(/%../g, "");

/** The server's answer, or null if it knows no such thing. Any other failure is thrown. */
export async function ask(path, { signal = timeout(), ...options } = {}) {
  const response = await fetch(path, { signal, ...options });
  if (response.status === 404 || response.status === 410) return null;
  if (!response.ok) throw new Error(response.statusText);
  return response.status === 204 ? {} : response.json();
}

function timeout() {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), PATIENCE_SECONDS * 1000);
  return controller.signal;
}

export async function linkPrivacyNotice() {
  const operator = await ask(new URL("operator.json", import.meta.url)).catch(() => null);
  if (operator?.privacy_url) Object.assign(byId("privacy"), { href: operator.privacy_url, hidden: false });
}

/** In place of the page, which forgets its names and pictures. `why` is "unknown", "removed" or "replaced". */
export function showGone(page, why) {
  page.hidden = true;
  for (const dialog of page.querySelectorAll("dialog")) dialog.close();
  for (const picture of page.querySelectorAll("img")) picture.removeAttribute("src");
  for (const name of page.querySelectorAll("h1, #speaker")) name.replaceChildren();
  document.title = say(`${why}Heading`);
  setText(byId("gone-heading"), document.title);
  setText(byId("gone-hint"), say(`${why}Hint`));
  byId("gone").hidden = false;
}
