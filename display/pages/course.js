import { applyTheme } from "./appearance.js";
import { wishes } from "./choice.js";
import { clock } from "./clock.js";
import { byId, create, setText } from "./elements.js";
import { highlighted, phraseOf } from "./matching.js";
import { ask, codeInAddress, linkPrivacyNotice, showGone } from "./site.js";
import { Timetable, rememberCourse } from "./timetable.js";
import { chooseWords, pageLocale, say } from "./wording.js";
import "./words.js";

const TYPING_SECONDS = 0.3;
const REFRESH_SECONDS = 30; // So that a deleted lecture leaves a page that stays open.

const code = codeInAddress();
const [page, field] = [byId("course"), byId("phrase")];
let leftLecture = location.hash === "#lectures"; // Then the one that is running is only offered.
let [running, refreshedAt] = [undefined, -Infinity];
let [typing, latestRequest, shown] = [null, 0, ""];

function onAnswer(course) {
  if (!course) {
    latestRequest++;
    byId("list").replaceChildren();
    return showGone(page, "replaced");
  }
  const changed = running !== (course.running?.code ?? null);
  running = course.running?.code ?? null;
  if (running) rememberCourse(running, code);
  else leftLecture = false;
  if (running && !leftLecture && !field.value) return location.replace(running + location.search);
  document.title = course.name;
  setText(byId("name"), course.name);
  showPresent(running ? "live" : "waiting", course.running);
  if (changed || performance.now() - refreshedAt > REFRESH_SECONDS * 1000) showKept();
}

function showPresent(state, lecture) {
  const [heading, hint] = lecture
    ? [lecture.title || say("untitled"), lecture.speaker]
    : state === "lost"
      ? [say("lostSign"), ""]
      : [say("notBegun"), say("notBegunHint")];
  page.hidden = false;
  byId("state").dataset.state = byId("present").dataset.state = state;
  setText(byId("state"), say(state));
  setText(byId("present-heading"), heading);
  setText(byId("present-hint"), hint);
  Object.assign(byId("enter"), { hidden: !lecture, href: (lecture?.code ?? "") + location.search });
}

async function showKept() {
  const [request, q] = [++latestRequest, field.value.trim()];
  const query = new URLSearchParams({ q, lang: wishes().find((wish) => /^[a-z]{2,3}$/.test(wish)) ?? "en" });
  refreshedAt = performance.now();
  const answers = await Promise.all([ask(`${code}/lectures`), q && ask(`${code}/search?${query}`)]).catch(() => []);
  const [lectures, found] = answers;
  if (request !== latestRequest) return;
  if (!lectures) return setText(byId("found"), q ? say("notSearched") : "");
  setText(byId("found"), found ? countOf(found) : "");
  byId("kept").hidden = !lectures.length;
  // An unchanged list is left alone, or it would lose the focus.
  const showing = JSON.stringify([q, answers]);
  if (showing === shown) return;
  shown = showing;
  const hitsIn = (lecture) => (found ? found.hits.filter((hit) => hit.lecture === lecture.code) : []);
  const listed = lectures.filter((lecture) => !found || hitsIn(lecture).length);
  byId("list").replaceChildren(...listed.map((lecture) => createItem(lecture, hitsIn(lecture), phraseOf(q))));
}

function countOf({ hits, more }) {
  return hits.length ? say(more ? "moreFound" : "sentencesFound", hits.length) : say("nothingFound");
}

function createItem({ code: lecture, title, speaker, started, seconds }, hits, phrase) {
  const link = (className, rest, ...children) => {
    const remember = () => rememberCourse(lecture, code);
    return create("a", { className, href: lecture + rest, onpointerdown: remember, onclick: remember }, ...children);
  };
  const date = new Date(started * 1000).toLocaleDateString(pageLocale(), { dateStyle: "medium" });
  const facts = [date, speaker, seconds > 0 && say("minutes", Math.ceil(seconds / 60))].filter(Boolean);
  return create(
    "li",
    {},
    link(
      "lecture",
      `${location.search}#0`,
      create("strong", { dir: "auto" }, title || say("untitled")),
      create("span", { className: "hint" }, ...facts.map((fact) => create("bdi", {}, fact))),
    ),
    ...hits.map(({ segment, start, lang, text }) =>
      link(
        "hit",
        `?lang=${encodeURIComponent(lang)}#${segment}`,
        create("span", { className: "hint" }, clock(start)),
        create("span", { lang, dir: "auto" }, ...highlighted(text, phrase)),
      ),
    ),
  );
}

field.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(showKept, TYPING_SECONDS * 1000);
});
field.addEventListener("keydown", ({ key }) => key === "Enter" && showKept());
applyTheme();
chooseWords(wishes()[0]);
new Timetable(code, { onAnswer, onLost: () => showPresent("lost") }).follow(true);
linkPrivacyNotice();
