import { request } from "./api.js";
import { agrees, attempt, button, edit } from "./dialogs.js";
import { byId, create, setText } from "./elements.js";
import { addressOf, copyLink, showPoster } from "./invitation.js";
import { remembered } from "./key.js";
import { showView } from "./views.js";
import { say } from "./wording.js";

const USUAL_DAYS = 30;

export function keeping({ keep_days: days }) {
  return say(days === null ? "keepAlways" : days ? "keptDays" : "keepNever", days);
}

/** Opens the form for a course, or for a new one. `onSaved` is given the course as the server has it then. */
export function editCourse(course, onSaved) {
  const before = course?.keep_days ?? null;
  const days = byId("keep-days");
  setText(byId("course-title"), say(course ? "changeCourse" : "newCourse"));
  byId("course-name").value = course?.name ?? "";
  byId(before === null ? "keep-always" : before ? "keep-some" : "keep-never").checked = true;
  days.value = before || USUAL_DAYS;
  days.oninput = () => (byId("keep-some").checked = true);
  edit(byId("course-editor"), async () => {
    const after = byId("keep-always").checked ? null : byId("keep-some").checked ? days.valueAsNumber : 0;
    if (course && (after ?? Infinity) < (before ?? Infinity) && !(await agrees("shorten"))) return false;
    const body = { name: byId("course-name").value.trim(), keep_days: after };
    await onSaved(await request(course ? pathOf(course) : "courses", { method: course ? "PUT" : "POST", body }));
  });
}

export function showCourses() {
  byId("new-course").addEventListener("click", () => editCourse(null, load));
  showView("courses", say("courses"), "courses");
  attempt(load);
}

const pathOf = ({ id }) => `courses/${encodeURIComponent(id)}`;

async function load() {
  const courses = await request("courses");
  byId("course-list").replaceChildren(...courses.map(item));
  byId("no-courses").hidden = courses.length > 0;
}

function item(course) {
  const { name, join_url: href } = course;
  const link = create("a", { href, target: "_blank", rel: "noreferrer" }, addressOf(href));
  const confirmed = (question, path, method) => () =>
    attempt(async () => {
      if (!(await agrees(question, name))) return;
      await request(path, { method });
      await load();
    });
  const give = () => {
    remembered.set("course", course.id);
    location.assign("./");
  };
  const buttons = [
    button(say("giveLecture"), give),
    button(say("copy"), ({ target }) => copyLink(link, target)),
    button(say("enlarge"), () => showPoster(href, name)),
    button(say("change"), () => editCourse(course, load), "plain"),
    button(say("replaceLink"), confirmed("replaceLink", `${pathOf(course)}/link`, "POST"), "plain"),
    button(say("delete"), confirmed("deleteCourse", pathOf(course), "DELETE"), "plain danger"),
  ];
  return create(
    "li",
    { className: "card stack tight" },
    create("h2", { dir: "auto" }, name),
    create("p", { className: "wrap" }, link, create("span", { className: "hint" }, keeping(course))),
    create("div", { className: "wrap" }, ...buttons),
  );
}
