import { Announcer } from "./announcer.js";
import { offerTextSize, offerTheme } from "./appearance.js";
import { keepAwake } from "./awake.js";
import { bestLanguage, rememberLanguage, wishes } from "./choice.js";
import { byId, setText } from "./elements.js";
import { Feed } from "./feed.js";
import { Follower } from "./follower.js";
import { languageOption, sortedByName } from "./languages.js";
import { Transcript } from "./transcript.js";
import { chooseWords, nameOf, say } from "./wording.js";
import "./words.js";

const menu = byId("language");
const transcript = new Transcript(byId("transcript"));
const follower = new Follower(byId("scroller"), byId("transcript"), byId("return"));
const announcer = new Announcer(byId("announcements"));
const feed = new Feed(codeInAddress(), { onStatus, onSegment, onRefusal, onLostChange: showState });

const known = new Map(); // Every language that the lecture has offered, by its code.
const refused = new Set();
let status = null;

function codeInAddress() {
  const written = location.pathname.split("/").pop();
  try {
    return decodeURIComponent(written);
  } catch {
    return written;
  }
}

function onStatus(latest) {
  status = latest;
  for (const language of status.languages) known.set(language.code, language);
  const served = status.languages.map(({ code }) => code).filter((code) => !refused.has(code));
  // The language being read stays, even if its worker has left for a moment.
  const offered = [...new Set([...served, feed.language ?? status.source])];
  const best = bestLanguage(offered, status.source);
  if (best !== feed.language) read(best);
  showLanguages(offered);
  showState();
}

function onSegment(segment) {
  transcript.show(segment, {
    rightToLeft: known.get(segment.lang)?.right_to_left,
    mark: segment.lang === feed.language ? "" : say("untranslated"),
  });
  announcer.hear(segment);
}

function onRefusal() {
  if (feed.language && !refused.has(feed.language)) {
    // The language may have gone since the last status. Asking without one tells that from an unknown code.
    refused.add(feed.language);
    feed.watch(null);
    return;
  }
  byId("lecture").hidden = true;
  byId("unknown").hidden = false;
  keepAwake(false);
}

function read(language) {
  transcript.clear();
  announcer.clear();
  follower.returnToEnd();
  feed.watch(language);
  const [wished = language] = wishes();
  chooseWords(wished);
  byId("unserved").hidden = wished === language;
  setText(byId("unserved-words"), say("unserved", nameOf(wished), nameOf(language)));
  setText(byId("caution"), say(language === status.source ? "transcription" : "translation"));
}

function showLanguages(codes) {
  const languages = sortedByName(codes.map((code) => known.get(code)));
  // Replacing the options would close the menu under a finger.
  if (languages.map(({ code }) => code).join() !== [...menu.options].map(({ value }) => value).join()) {
    menu.replaceChildren(...languages.map(languageOption));
  }
  menu.value = feed.language;
  menu.disabled = false;
}

function showState() {
  const state = feed.lost ? "lost" : (status?.state ?? "connecting");
  const ended = status?.state === "ended";
  if (status) {
    document.title = status.title || say("untitled");
    setText(byId("title"), document.title);
  }
  byId("state").dataset.state = byId("sign").dataset.state = state;
  setText(byId("state"), say(state));
  setText(byId("sign"), state === "live" || state === "connecting" ? "" : say(`${state}Sign`));
  setText(byId("placeholder"), status && !ended ? say("noTextYet") : "");
  setText(byId("return-words"), say(ended ? "toEnd" : "toLive"));
  keepAwake(Boolean(status) && !ended);
}

menu.addEventListener("change", () => {
  rememberLanguage(menu.value);
  read(menu.value);
  showState();
});
byId("dismiss").addEventListener("click", () => (byId("unserved").hidden = true));
offerTheme(byId("theme"));
offerTextSize(byId("transcript"), byId("smaller"), byId("larger"));
chooseWords();
showState();
feed.watch(null);
