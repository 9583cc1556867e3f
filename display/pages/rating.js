import { byId, create, setText } from "./elements.js";
import { browserMemory } from "./memory.js";
import { ask } from "./site.js";
import { say } from "./wording.js";

const QUESTIONS = ["quality", "understood"];

// It lets a student change an answer. Each lecture gets another, so that answers cannot be linked.
const newToken = () => crypto.getRandomValues(new Uint32Array(5)).join("-");

/** The two questions at the end. Each answer is sent as it is given. */
export function offerRating(reading, code) {
  const [form, name] = [byId("rating"), `rating.${code}`];
  let answers = browserMemory.get(name) ?? { token: newToken() };
  let sending = Promise.resolve();

  for (const question of QUESTIONS) {
    const choices = [1, 2, 3, 4, 5].map((value) => {
      const input = create("input", { type: "radio", name: question, value, checked: answers[question] === value });
      return create("label", { className: "choice" }, input, create("span", {}, value));
    });
    byId(question).append(...choices);
  }

  async function send() {
    const sent = answers;
    const request = { method: "POST", body: JSON.stringify({ ...sent, lang: reading.language }) };
    const stored = await ask(`${code}/rating`, request).catch(() => null);
    if (stored) browserMemory.set(name, sent);
    setText(byId("rated"), say(stored ? "thanks" : "notSent"));
  }

  // Unlike `change`, this also comes for a second tap on an answer that was not sent.
  form.addEventListener("click", ({ target }) => {
    if (!QUESTIONS.includes(target.name)) return;
    answers = { ...answers, [target.name]: Number(target.value) };
    sending = sending.then(send);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
}
