import { keepAwake } from "./awake.js";
import { byId, setText } from "./elements.js";
import { hasWords, say } from "./wording.js";

/** The lecture's title and speaker, its state in a word, and a sign if the text has stopped. */
export function showHeading({ status, state, ended, language }) {
  if (status) {
    document.title = status.title || say("untitled");
    setText(byId("title"), document.title);
    setText(byId("speaker"), status.speaker);
    setText(byId("caution"), say(language === status.source ? "transcription" : "translation"));
  }
  byId("state").dataset.state = byId("sign").dataset.state = state;
  setText(byId("state"), say(state));
  setText(byId("sign"), hasWords(`${state}Sign`) ? say(`${state}Sign`) : "");
  keepAwake(Boolean(status) && !ended);
}
