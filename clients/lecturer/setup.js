import { quietly, request } from "./api.js";
import { LanguageChoice } from "./choice.js";
import { editCourse, keeping } from "./courses.js";
import { tell } from "./dialogs.js";
import { byId, setText } from "./elements.js";
import { counted, joined } from "./formats.js";
import { newLecture, unfinishedLecture } from "./journal.js";
import { remembered } from "./key.js";
import { showView } from "./views.js";
import { say } from "./wording.js";

/** Shows the form, which remembers every choice. Resolves to the lecture to give, with its microphone open. */
export function describeLecture(sound, material) {
  const languages = new LanguageChoice();
  const [title, speaker, keepAudio, typedOnly] = ["title", "speaker", "keep-audio", "typed-only"].map(rememberedField);
  const course = new CourseChoice(showExtras);

  /** Nothing that is folded away may come as a surprise. */
  function showExtras() {
    const { chosen } = course;
    const extras = joined([
      chosen && `${chosen.name} (${keeping(chosen)})`,
      material.count && counted("files", material.count),
      typedOnly.checked ? say("typedExtra") : keepAudio.checked && say("audioExtra"),
    ]);
    setText(byId("more-summary"), extras || say("moreHint"));
    byId("setup-microphone").hidden = keepAudio.disabled = typedOnly.checked;
  }

  material.onChange = showExtras;
  keepAudio.addEventListener("change", showExtras);
  typedOnly.addEventListener("change", () => {
    showExtras();
    sound.close();
  });
  showExtras();
  languages.load();
  showView("setup", say("giveLecture"), "setup");

  async function prepare() {
    const { source, targets } = languages; // They may change while the browser asks for the microphone.
    // A lecture that missed its course would have the wrong link, and be kept for too long.
    if (!(await course.isKnown())) return tell(say("noAnswer"), { fault: true });
    if (!typedOnly.checked && !(await sound.open())) return null;
    return newLecture({
      title: title.value.trim(),
      speaker: speaker.value.trim(),
      source,
      targets,
      course: course.chosen?.name ?? "",
      keepAudio: keepAudio.checked && !typedOnly.checked,
      rate: typedOnly.checked ? null : sound.rate,
    });
  }

  return new Promise((resolve) => {
    offerUnfinished(resolve);
    byId("form").addEventListener("submit", async (event) => {
      event.preventDefault();
      byId("start").disabled = true;
      const lecture = await prepare();
      if (lecture) resolve(lecture);
      else byId("start").disabled = false;
    });
  }).finally(() => languages.close());
}

function rememberedField(id) {
  const field = byId(id);
  const property = field.type === "checkbox" ? "checked" : "value";
  field[property] = remembered.get(id) ?? field[property];
  field.addEventListener("input", () => remembered.set(id, field[property]));
  return field;
}

function offerUnfinished(onChosen) {
  const lecture = unfinishedLecture();
  if (!lecture) return;
  setText(byId("unfinished-title"), say("unfinished", lecture.title || say("lecture")));
  byId("take-up").addEventListener("click", () => onChosen(lecture));
  byId("unfinished").hidden = false;
}

class CourseChoice {
  #menu = byId("course");
  #courses = null;
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
    const choose = (id) => remembered.set("course", id);
    const onSaved = ({ id }) => (choose(id), this.#load());
    this.#menu.addEventListener("change", () => (choose(this.#menu.value), this.#show()));
    byId("add-course").addEventListener("click", () => editCourse(null, onSaved));
    byId("edit-course").addEventListener("click", () => editCourse(this.chosen, onSaved));
    this.#load();
  }

  get chosen() {
    return this.#courses?.find(({ id }) => id === remembered.get("course"));
  }

  /** Asks again, since the course may have been renamed in another tab. */
  async isKnown() {
    return !remembered.get("course") || (await this.#load());
  }

  async #load() {
    const courses = await quietly(request("courses"));
    this.#courses = courses ?? this.#courses;
    const options = (this.#courses ?? []).map(({ id, name }) => new Option(name, id, false, id === this.chosen?.id));
    this.#menu.replaceChildren(new Option(say("noCourse"), ""), ...options);
    this.#show();
    return Boolean(courses);
  }

  #show() {
    setText(byId("course-hint"), this.chosen ? keeping(this.chosen) : say("coursesHint"));
    byId("edit-course").hidden = !this.chosen;
    this.#onChange();
  }
}
