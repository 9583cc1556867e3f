import { byId, setText } from "./elements.js";
import { phraseOf } from "./matching.js";
import { say } from "./wording.js";

/** The search bar. It steps through the sentences that hold a phrase, from the newest back. */
export class Finder {
  #script;
  #field = byId("phrase");

  constructor(script) {
    this.#script = script;
    byId("find").addEventListener("click", () => this.#open(true));
    byId("stop-finding").addEventListener("click", () => this.#open(false));
    byId("earlier").addEventListener("click", () => this.#step(-1));
    byId("later").addEventListener("click", () => this.#step(1));
    this.#field.addEventListener("input", () => this.#search());
    this.#field.addEventListener("keydown", ({ key, shiftKey, isComposing }) => {
      if (key === "Enter" && !isComposing) this.#step(shiftKey ? 1 : -1);
      if (key === "Escape" && !isComposing) this.#open(false);
    });
  }

  /** Call it when the text has changed. */
  count() {
    const matches = this.#script.matches;
    const place = matches.indexOf(this.#script.current) + 1 || "–";
    const words = matches.length ? say("found", place, matches.length) : say("nothingFound");
    setText(byId("found"), phraseOf(this.#field.value) ? words : "");
    byId("earlier").disabled = byId("later").disabled = !matches.length;
  }

  #open(open) {
    byId("finder").hidden = !open;
    byId("heading").hidden = open;
    byId("lecture").classList.toggle("finding", open);
    this.#field.value = "";
    this.#search();
    (open ? this.#field : byId("find")).focus();
  }

  #search() {
    this.#script.search(phraseOf(this.#field.value));
    const matches = this.#script.matches;
    this.#show(matches.includes(this.#script.current) ? this.#script.current : matches.at(-1));
  }

  #step(direction) {
    const matches = this.#script.matches;
    const place = matches.indexOf(this.#script.current);
    this.#show(matches.at(place < 0 ? -1 : (place + direction) % matches.length));
  }

  #show(number) {
    if (number === undefined) this.#script.current = null;
    else this.#script.reveal(number);
    this.count();
  }
}
