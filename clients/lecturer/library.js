import { lectureApi, request } from "./api.js";
import { clock } from "./clock.js";
import { Desk } from "./desk.js";
import { attempt } from "./dialogs.js";
import { byId, create } from "./elements.js";
import { counted, joined, moment } from "./formats.js";
import { showInvitation } from "./invitation.js";
import { keptUntil, outOfFive } from "./summary.js";
import { showView } from "./views.js";
import { say } from "./wording.js";

/** The lectures of this key, the newest first. */
export function showLectures() {
  const list = byId("lecture-list");
  const loadOlder = async () => {
    const { total, lectures } = await request("lectures", { query: { offset: list.children.length } });
    list.append(...lectures.map(item));
    byId("no-lectures").hidden = total > 0;
    byId("older").hidden = list.children.length >= total;
  };
  byId("older").addEventListener("click", async () => {
    byId("older").disabled = true;
    await attempt(loadOlder);
    byId("older").disabled = false;
  });
  showView("lectures", say("pastLectures"), "lectures");
  attempt(loadOlder);
}

export async function showPastLecture(code) {
  const api = lectureApi(code);
  const summary = await attempt(() => api(""));
  if (!summary) return showLectures();
  const lecture = { ...summary, joinUrl: summary.url, targets: summary.languages };
  const desk = new Desk(lecture, "");
  showView("desk", summary.title || say("lecture"), "lectures");
  if (!summary.removed) showInvitation(lecture);
  desk.connect(api);
  desk.review(summary);
}

function item(summary) {
  const { code, title, started, seconds, course, ratings } = summary;
  const facts = joined([moment(started), seconds > 0 && clock(seconds), course, keptUntil(summary)]);
  const about = create("span", { className: "grow" }, create("strong", { dir: "auto" }, title || say("lecture")));
  about.append(create("span", { className: "hint" }, facts));
  const link = create("a", { className: "card wrap", href: `?${new URLSearchParams({ lecture: code })}` }, about);
  if (ratings.count) {
    const means = ["quality", "understood"].filter((name) => ratings[name] !== null);
    const verdict = create("span", {}, joined(means.map((name) => `${say(name)} ${outOfFive(ratings[name])}`)));
    const answers = create("span", { className: "hint" }, counted("answers", ratings.count));
    link.append(create("span", { className: "verdict" }, verdict, answers));
  }
  return create("li", {}, link);
}
