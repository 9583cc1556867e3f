import { quietly } from "./api.js";
import { correct } from "./correction.js";
import { byId } from "./elements.js";
import { Follower } from "./follower.js";
import { languageOptions } from "./formats.js";
import { Numbered, createParagraph, fillParagraph } from "./transcript.js";

const REFRESH_SECONDS = 3;
const STEPS = { ArrowUp: -1, ArrowDown: 1 };

/** The lecture's text in one language. A final sentence opens for correction. */
export class LectureText {
  api = null;
  isGrowing = true;
  #source;
  #languages = new Set();
  #menu = byId("text-language");
  #element = byId("transcript");
  #paragraphs = new Numbered(this.#element, createParagraph);
  #follower = new Follower(byId("scroller"), this.#element, byId("return"));
  #heard = null; // What has come over the connection since the latest request, whose answer may be older.

  constructor(source, targets) {
    this.#source = source;
    this.offer([source, ...targets]);
    this.#menu.addEventListener("change", () => {
      this.#paragraphs.clear();
      this.#follower.returnToEnd();
      this.load();
    });
    this.#element.addEventListener("click", ({ target }) => getSelection().isCollapsed && this.#correct(target));
    byId("scroller").addEventListener("keydown", (event) => this.#onKey(event));
    // Only the spoken language comes over the lecturer's connection.
    setInterval(() => {
      const isRead = !document.hidden && this.#element.offsetParent;
      if (isRead && this.isGrowing && this.#menu.value !== source && !this.#heard) this.load();
    }, REFRESH_SECONDS * 1000);
  }

  get translations() {
    return [...this.#languages].filter((code) => code !== this.#source);
  }

  offer(languages) {
    if (languages.every((code) => this.#languages.has(code))) return;
    const chosen = this.#menu.value || this.#source;
    this.#languages = new Set([...this.#languages, ...languages]);
    this.#menu.replaceChildren(...languageOptions(this.#languages));
    this.#menu.value = chosen;
  }

  hear(segment) {
    if (this.#menu.value !== this.#source) return;
    this.#heard?.push(segment);
    this.#show(segment);
  }

  async load() {
    if (!this.api) return;
    const heard = (this.#heard = []);
    const segments = await quietly(this.api("/segments", { query: { lang: this.#menu.value } }));
    if (this.#heard !== heard) return;
    this.#heard = null;
    const isFresh = this.#paragraphs.size === 0;
    for (const segment of [...(segments ?? []), ...heard]) this.#show(segment);
    const first = this.#element.querySelector("p:not([hidden])");
    if (isFresh && first && !this.isGrowing) this.#follower.reveal(first);
  }

  #show(segment) {
    const paragraph = this.#paragraphs.at(segment.segment);
    fillParagraph(paragraph, segment);
    paragraph.dataset.segment = segment.segment;
    paragraph.dir = "auto";
    if (segment.final) Object.assign(paragraph, { role: "button", tabIndex: -1 });
  }

  /** The sentences are one stop for the Tab key, and the arrow keys go through them. */
  #onKey(event) {
    if (STEPS[event.key]) {
      const sentences = [...this.#element.querySelectorAll("[role=button]:not([hidden])")];
      const index = sentences.indexOf(event.target);
      (index < 0 ? sentences.at(-1) : sentences[index + STEPS[event.key]])?.focus();
    } else if ((event.key === "Enter" || event.key === " ") && this.#element.contains(event.target)) {
      this.#correct(event.target);
    } else {
      return;
    }
    event.preventDefault();
  }

  #correct(target) {
    const paragraph = target.closest("[role=button]");
    if (!paragraph || !this.api) return;
    const sentence = { number: Number(paragraph.dataset.segment), lang: this.#menu.value, text: paragraph.textContent };
    correct(sentence, { api: this.api, source: this.#source, onChange: () => this.load() });
  }
}
