import { fillScreen } from "./dialogs.js";
import { byId, setText } from "./elements.js";
import { say } from "./wording.js";

const COPIED_SECONDS = 2;
const LOOPBACK = /^https?:\/\/(127\.0\.0\.1|localhost|\[::1\])[:/]/;

// In a course this is the course's code, and not the lecture's.
const codeOf = (joinUrl) => joinUrl.split("/").at(-1);
const qrOf = (joinUrl) => `../api/qr/${encodeURIComponent(codeOf(joinUrl))}.svg`;
export const addressOf = (joinUrl) => joinUrl.replace(/^https?:\/\//, "");

/** The ways for students to join. They are known once the server has started the lecture. */
export function showInvitation({ joinUrl, title, source, targets }) {
  if (!joinUrl) return;
  byId("invitation").hidden = false;
  byId("link").href = joinUrl;
  byId("qr").src = qrOf(joinUrl);
  byId("local-only").hidden = !LOOPBACK.test(joinUrl);
  setText(byId("link"), addressOf(joinUrl));
  setText(byId("code"), codeOf(joinUrl));
  for (const view of ["projector", "overlay"]) {
    byId(view).href = `${joinUrl}?${new URLSearchParams({ view, lang: targets[0] ?? source })}`;
  }
  byId("copy").onclick = () => copyLink(byId("link"), byId("copy"));
  byId("enlarge").onclick = byId("qr").onclick = () => showPoster(joinUrl, title);
}

export function showPoster(joinUrl, title) {
  byId("poster-qr").src = qrOf(joinUrl);
  setText(byId("poster-title"), title || say("liveSubtitles"));
  setText(byId("poster-address"), say("scan", addressOf(joinUrl).replace(/\/join\/[^/]*$/, "")));
  setText(byId("poster-code"), codeOf(joinUrl));
  fillScreen(byId("poster"));
}

export async function copyLink(link, button) {
  try {
    await navigator.clipboard.writeText(link.href);
    setText(button, say("copied"));
  } catch {
    getSelection().selectAllChildren(link);
    setText(button, say("pressCopy"));
  }
  setTimeout(() => setText(button, say("copy")), COPIED_SECONDS * 1000);
}
