import { agrees, attempt, button, edit, submitOnEnter, tell } from "./dialogs.js";
import { byId, setText } from "./elements.js";
import { nameOf, say } from "./wording.js";

const MOST_NAMED = 5;

const area = byId("sentence");
submitOnEnter(area);

/** Opens a sentence in one language. `lecture` has `api`, `source` and `onChange()`. */
export function correct({ number, lang, text }, lecture, stillToCorrect = []) {
  const path = `/segments/${number}`;
  Object.assign(area, { value: text, lang });
  setText(byId("correction-title"), say("correctIn", nameOf(lang)));
  setText(byId("correction-hint"), say(lang === lecture.source ? "correctSourceHint" : "correctTranslationHint"));
  const run = edit(byId("correction"), async () => {
    const corrected = area.value.replace(/\s*\n\s*/g, " ").trim();
    if (!corrected) return erase();
    if (corrected === text) return;
    const { redone, unchanged } = await lecture.api(path, { method: "PUT", body: { lang, text: corrected } });
    report(number, lecture, redone, lang === lecture.source ? unchanged : stillToCorrect);
    lecture.onChange();
  });
  byId("erase").onclick = () => run(erase);

  async function erase() {
    if (!(await agrees("eraseSentence"))) return false;
    await lecture.api(path, { method: "DELETE" });
    area.value = "";
    tell(say("erased"));
    lecture.onChange();
  }
}

/** Translations that no worker could redo are offered one by one. */
function report(number, lecture, redone, unchanged) {
  const open = async (lang) => {
    const segment = (await lecture.api("/segments", { query: { lang } })).find((one) => one.segment === number);
    const others = unchanged.filter((other) => other !== lang);
    correct({ number, lang, text: segment?.committed ?? "" }, lecture, others);
  };
  const parts = [say("corrected")];
  const named = redone.length > MOST_NAMED ? say("manyLanguages", redone.length) : redone.map(nameOf).join(", ");
  if (redone.length) parts.push(say("redone", named));
  if (unchanged.length) parts.push(say("notRedone"));
  tell(parts.join(" "), { buttons: unchanged.map((lang) => button(nameOf(lang), () => attempt(() => open(lang)))) });
}
