import { Announcer } from "./announcer.js";
import { offerTextSize, offerTheme } from "./appearance.js";
import { keepAwake } from "./awake.js";
import { wishes } from "./choice.js";
import { byId, setText } from "./elements.js";
import { Feed } from "./feed.js";
import { Finder } from "./finder.js";
import { Follower } from "./follower.js";
import { showHeading } from "./heading.js";
import { linkOptions, offerOptions, offerSwitch } from "./options.js";
import { Player } from "./player.js";
import { offerRating } from "./rating.js";
import { Reading } from "./reading.js";
import { Script } from "./script.js";
import { codeInAddress, linkPrivacyNotice, showGone } from "./site.js";
import { Slides } from "./slides.js";
import { Timetable, courseOf, rememberCourse } from "./timetable.js";
import { Voice } from "./voice.js";
import { chooseWords, nameOf, say } from "./wording.js";
import "./words.js";

const SETTLING_SECONDS = 0.15; // Slides that the reader only scrolls past are not fetched.
const NEXT_LECTURE_SECONDS = 20; // Every phone in a hall asks through each break, and seldom is there news.

const code = codeInAddress();
const course = courseOf(code);
const [page, scroller, transcript] = ["lecture", "scroller", "transcript"].map(byId);

const reading = new Reading(byId("language"), { onLanguage, onEvents, onState, onGone }, { slides: true });
const original = new Feed({ onEvents: onOriginals }, { beside: true });
const follower = new Follower(scroller, byId("text"), byId("return"));
const slides = new Slides(code);
const script = new Script(scroller, transcript, follower, reading, slides);
const finder = new Finder(script);
const player = new Player(code, script);
const voice = new Voice();
const announcer = new Announcer(byId("announcements"), voice);
const timetable = new Timetable(course, { onAnswer: offerNextLecture }, NEXT_LECTURE_SECONDS);

// The sentence to open at: the one in the link, or the one that was being read in another language.
let place = /^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : null;
let settling;

const segmentsAmong = (events) => events.filter(({ type }) => type === "segment");
const placeBeingRead = () => (follower.following ? null : Number(script.rows.at(0.4)?.dataset.segment ?? 0));

function onLanguage() {
  place ??= script.segments.size ? placeBeingRead() : null;
  script.clear();
  byId("placeholder").hidden = false;
  announcer.clear();
  original.close();
  follower.returnToEnd();
  const [wished = reading.language] = wishes();
  chooseWords(wished);
  byId("unserved").hidden = wished === reading.language;
  if (wished === reading.language) return;
  setText(byId("unserved-words"), say("unserved", nameOf(wished), nameOf(reading.language)));
}

function onEvents(events) {
  const segments = segmentsAmong(events);
  const newSlides = events.filter(({ type }) => type === "slide");
  for (const slide of newSlides) slides.add(slide);
  script.rows.redraw(newSlides.map(({ segment }) => segment));
  script.show(segments);
  for (const segment of segments) announcer.hear(segment);
  if (segments.some(({ corrected, committed }) => corrected && !committed)) player.reload();
  if (script.segments.has(place)) {
    script.reveal(place);
    if (place === 0) script.current = null; // The start needs no pointing out.
    if (!follower.following || events.length === 1) place = null; // Else more of the past may be on its way.
  }
  if (newSlides.length) showSlide();
  if (events.some((event) => event.committed || event.draft || event.picture)) byId("placeholder").hidden = true;
  finder.count();
}

function onOriginals(events) {
  script.showOriginals(segmentsAmong(events));
  finder.count();
}

function onState() {
  if (page.hidden) return;
  const { status, ended } = reading;
  showHeading(reading);
  setText(byId("placeholder"), status && !ended ? say("noTextYet") : "");
  setText(byId("return-words"), say(ended ? "toEnd" : "toLive"));
  if (!status) return;
  setText(byId("quality-words"), say(reading.language === status.source ? "transcriptQuality" : "quality"));
  byId("ending").hidden = !ended;
  page.classList.toggle("ended", ended);
  byId("listening-hint").hidden = !(ended && status.audio);
  player.offer(ended && status.audio);
  showOriginal();
  timetable.follow(Boolean(course) && (ended || status.state === "away"), { spread: true });
}

function onGone(why) {
  timetable.follow(false);
  original.close();
  player.offer(false);
  announcer.clear();
  script.clear();
  keepAwake(false);
  showGone(page, why);
}

function showOriginal() {
  const source = reading.status?.source;
  const wanted = byId("beside").checked && source && source !== reading.language ? source : null;
  if (wanted === original.language && Boolean(wanted) === page.classList.contains("beside")) return;
  script.rows.steadily(() => page.classList.toggle("beside", Boolean(wanted)));
  script.clearOriginals();
  if (wanted) original.watch(code, wanted);
  else original.close();
}

function showSlide() {
  if (!page.hidden) slides.showFor(placeBeingRead() ?? Infinity);
}

function offerNextLecture(answer) {
  const next = answer?.running?.code;
  byId("next").hidden = !next || next === code;
  byId("course").hidden = !answer;
  if (!next) return;
  rememberCourse(next, course);
  byId("next-link").href = next;
}

scroller.addEventListener("scroll", () => {
  settling ??= setTimeout(() => {
    settling = null;
    showSlide();
  }, SETTLING_SECONDS * 1000);
});
byId("return").addEventListener("click", () => (script.current = null));
byId("dismiss").addEventListener("click", () => (byId("unserved").hidden = true));
if (course) Object.assign(byId("course"), { href: `${course}#lectures`, hidden: false });

reading.open(code);
chooseWords();
offerTheme(byId("dark"));
offerTextSize((size) => script.rows.steadily(() => (transcript.style.fontSize = size)));
offerSwitch("beside", showOriginal);
offerSwitch("drafts", (on) => page.classList.toggle("no-drafts", !on));
offerSwitch("staged", (on) => page.classList.toggle("no-stage", !on));
offerOptions(() => {
  linkOptions(code, reading.language ?? "");
  voice.offer(reading.language);
  byId("beside").disabled = reading.language === reading.status?.source;
});
offerRating(reading, code);
onState();
linkPrivacyNotice();
