import { offerTextSize } from "./appearance.js";
import { keepAwake } from "./awake.js";
import { byId, setText } from "./elements.js";
import { showHeading } from "./heading.js";
import { browserMemory } from "./memory.js";
import { Reading } from "./reading.js";
import { codeInAddress, showGone } from "./site.js";
import { Timetable } from "./timetable.js";
import { Transcript } from "./transcript.js";
import { chooseWords, say } from "./wording.js";
import "./words.js";

const KEPT_SEGMENTS = 20; // More than any screen has room for.
const SILENCE_SECONDS = 10; // After which the overlay leaves the picture.
const IDLE_SECONDS = 3;
const SCALE = { name: "screenSize", sizes: [2, 2.5, 3, 3.6, 4.3, 5.2, 6.2].map((size) => `${size}vw`), usual: 3 };

const [root, page, text] = [document.documentElement, byId("screen"), byId("transcript")];
const asked = new URLSearchParams(location.search);
const [code, isOverlay] = [codeInAddress(), asked.get("view") === "overlay"];
const transcript = new Transcript(text);
const reading = new Reading(byId("language"), { onLanguage, onEvents, onState, onGone });
const timetable = new Timetable(code, { onAnswer });
let isCourse = false;
let newest = 0;

/** Sets a class on the page that lapses unless it is set again in time. */
function lapsing(name, seconds) {
  let timer;
  return () => {
    page.classList.add(name);
    clearTimeout(timer);
    timer = setTimeout(() => page.classList.remove(name), seconds * 1000);
  };
}
const noteSpeech = lapsing("speaking", SILENCE_SECONDS);
const noteHand = lapsing("handled", IDLE_SECONDS);

function onLanguage() {
  transcript.clear();
  newest = 0;
  chooseWords(reading.language);
}

function onEvents(segments) {
  const before = newest;
  for (const { segment } of segments) newest = Math.max(newest, segment);
  for (const segment of segments.filter((one) => one.segment > newest - KEPT_SEGMENTS)) {
    const shown = asked.get("drafts") === "off" ? { ...segment, draft: "" } : segment;
    transcript.show(shown, { rightToLeft: reading.isRightToLeft(segment.lang) });
    if (segment.segment >= before && !segment.corrected && !reading.ended) noteSpeech();
  }
  transcript.forgetBefore(newest - KEPT_SEGMENTS);
}

function onState() {
  if (page.hidden) return;
  showHeading(reading);
  if (isCourse) keepAwake(true);
}

function onGone(why) {
  transcript.clear();
  if (isCourse) showWaiting("");
  else if (!isOverlay || why === "unknown") showGone(page, why); // An overlay may be on air when its lecture expires.
}

function showWaiting(name) {
  byId("state").dataset.state = "waiting";
  setText(byId("state"), say("waiting"));
  document.title = name || say("untitled");
  setText(byId("title"), document.title);
  setText(byId("speaker"), "");
  setText(byId("sign"), say("notBegun"));
  keepAwake(true);
}

/** At a course's link the screen goes from one lecture to the next. */
function onAnswer(course) {
  if (!course) {
    timetable.follow(false);
    if (!isCourse) reading.open(code);
    else if (!reading.status && !isOverlay) showGone(page, "replaced");
    return;
  }
  isCourse = true;
  if (course.running && course.running.code !== reading.code) reading.open(course.running.code);
  else if (!course.running && !reading.status) showWaiting(course.name);
}

function showTheme() {
  root.dataset.theme = browserMemory.get("screenTheme") ?? "dark";
  byId("theme").setAttribute("aria-pressed", root.dataset.theme === "dark");
}

root.dataset.view = isOverlay ? "overlay" : "projector";
chooseWords(asked.get("lang"));
showTheme();
if (!isOverlay) offerTextSize((size) => (text.style.fontSize = size), SCALE);
byId("theme").addEventListener("click", () => {
  browserMemory.set("screenTheme", root.dataset.theme === "dark" ? "light" : "dark");
  showTheme();
});
byId("full").hidden = !document.fullscreenEnabled;
byId("full").addEventListener("click", () => {
  if (document.fullscreenElement) document.exitFullscreen();
  else root.requestFullscreen();
});
for (const type of ["pointermove", "pointerdown", "keydown"]) addEventListener(type, noteHand);
noteHand();
onState();
timetable.follow(true);
