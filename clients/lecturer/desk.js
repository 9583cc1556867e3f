import { quietly } from "./api.js";
import { byId, setText } from "./elements.js";
import { Gallery } from "./gallery.js";
import { showSummary } from "./summary.js";
import { LectureText } from "./text.js";
import { say } from "./wording.js";

/** One lecture's screen, while it runs and afterwards: its text, slides and terms, each behind a tab. */
export class Desk {
  #api = null;
  #panels;
  #open = "text";

  /** `hint` stands in for the text while there is none. */
  constructor({ title, source, targets }, hint) {
    this.text = new LectureText(source, targets);
    this.gallery = new Gallery();
    this.#panels = { text: this.text, slides: this.gallery, terms: null };
    setText(byId("heading"), title || say("lecture"));
    setText(byId("placeholder"), hint);
    for (const name of Object.keys(this.#panels)) {
      byId(`${name}-tab`).addEventListener("click", () => this.#turnTo(name));
    }
    byId("slides-tab").hidden = byId("terms-tab").hidden = true;
    byId("panels").hidden = false;
  }

  connect(api, terms = null) {
    this.#api = this.text.api = this.gallery.api = api;
    this.#panels.terms = terms;
    byId("slides-tab").hidden = false;
    byId("terms-tab").hidden = !terms;
  }

  load() {
    this.#panels[this.#open].load();
  }

  /** The lecture is not being given here, or no longer. */
  async review(summary = null) {
    if (!this.#api) return;
    byId("desk").classList.add("past");
    byId("terms-tab").hidden = true;
    setText(byId("placeholder"), say("noText"));
    summary ??= await quietly(this.#api(""));
    if (!summary) return;
    showSummary(summary, this.#api);
    this.text.offer(summary.languages);
    this.text.isGrowing = !summary.ended;
    byId("panels").hidden = summary.removed;
    if (!summary.removed) this.#turnTo("text");
  }

  #turnTo(open) {
    this.#open = open;
    for (const name of Object.keys(this.#panels)) {
      byId(`${name}-tab`).ariaPressed = name === open;
      byId(`${name}-panel`).hidden = name !== open;
    }
    byId("text-menu").hidden = open !== "text";
    this.load();
  }
}
