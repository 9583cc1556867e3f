import { byId, setText } from "./elements.js";

const COPIED_SECONDS = 2;
const LOOPBACK = /^https?:\/\/(127\.0\.0\.1|localhost|\[::1\])[:/]/;

/** The ways for students to join. They are known once the server has started the lecture. */
export function showInvitation({ code, joinUrl, title }) {
  byId("invitation").hidden = !code;
  if (!code || byId("link").getAttribute("href") === joinUrl) return;
  const address = joinUrl.replace(/^https?:\/\//, "");
  byId("link").href = joinUrl;
  byId("qr").src = byId("poster-qr").src = `../api/qr/${encodeURIComponent(code)}.svg`;
  byId("local-only").hidden = !LOOPBACK.test(joinUrl);
  setText(byId("link"), address);
  setText(byId("code"), code);
  setText(byId("poster-code"), code);
  setText(byId("poster-title"), title || "Live subtitles");
  setText(byId("poster-address"), address.replace(/\/join\/[^/]*$/, ""));
}

byId("copy").addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(byId("link").href);
    setText(byId("copy"), "Copied");
  } catch {
    getSelection().selectAllChildren(byId("link"));
    setText(byId("copy"), "Press Ctrl-C");
  }
  setTimeout(() => setText(byId("copy"), "Copy link"), COPIED_SECONDS * 1000);
});

for (const id of ["enlarge", "qr"]) byId(id).addEventListener("click", () => byId("poster").showModal());
