import { submitOnEnter, tell } from "./dialogs.js";
import { byId } from "./elements.js";
import { number } from "./formats.js";
import { MOST_WAITING_CHARACTERS } from "./texts.js";
import { say } from "./wording.js";

const area = byId("typed");

/** The field for typed and pasted text. */
export function enableComposer(recorder, remember) {
  Object.assign(area, { value: recorder.lecture.draft, lang: recorder.lecture.source });
  area.addEventListener("input", () => remember({ draft: area.value.slice(0, MOST_WAITING_CHARACTERS) }));
  submitOnEnter(area);
  area.form.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = area.value.trim();
    if (text && !recorder.type(text)) return tell(say("tooMuchText", number(MOST_WAITING_CHARACTERS)), { fault: true });
    remember({ draft: (area.value = "") });
  });
}

/** A lecture that has stopped gives back the text that it could not send. */
export function returnUnsent({ texts }) {
  Object.assign(area, { value: [...texts, area.value].join("\n").trim(), readOnly: true });
  area.form.querySelector("button").hidden = true;
  tell(say("neverSent"), { fault: true });
}
