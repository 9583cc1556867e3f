import { byId, create, setText } from "./elements.js";
import { byName, languageOptions } from "./formats.js";
import { remembered } from "./key.js";
import { bareCode } from "./languages.js";
import { nameOf, say } from "./wording.js";

const RETRY_SECONDS = 2;
const REFRESH_SECONDS = 10; // Workers come and go while the form is open.
const MOST_CHIPS = 6; // Of more languages than these, only the chosen ones are laid out.

/** The spoken language and those to translate into, from what the server has routes for. */
export class LanguageChoice {
  #source = byId("source");
  #routes = {};
  #shown;
  #closed = false;

  constructor() {
    const adder = byId("add-target");
    this.#source.addEventListener("change", () => {
      remembered.set("source", this.source);
      this.#showTargets();
    });
    byId("targets").addEventListener("change", () => this.#remember(this.targets));
    adder.addEventListener("change", () => {
      this.#remember([...this.targets, adder.value]);
      this.#showTargets();
    });
  }

  get source() {
    return this.#source.value;
  }

  get targets() {
    return [...byId("targets").querySelectorAll(":checked")].map(({ value }) => value);
  }

  /** Asks again and again, until `close`. */
  async load() {
    if (this.#closed) return;
    const served = await fetch("../api/languages")
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
    if (JSON.stringify(served) !== this.#shown) this.#show(served); // Else an open menu would close.
    setTimeout(() => this.load(), (this.source ? REFRESH_SECONDS : RETRY_SECONDS) * 1000);
  }

  close() {
    this.#closed = true;
  }

  /** A choice that is not on offer just now is kept for when it is. */
  #remember(targets) {
    const absent = (remembered.get("targets") ?? []).filter((code) => !this.#routes[this.source].includes(code));
    remembered.set("targets", [...absent, ...targets]);
  }

  #show(served) {
    this.#shown = JSON.stringify(served);
    this.#routes = served?.targets ?? {};
    const codes = Object.keys(this.#routes);
    setText(byId("unready"), codes.length ? "" : say(served ? "noWorkerYet" : "noServer"));
    byId("start").disabled = this.#source.disabled = !codes.length;
    const likely = [remembered.get("source"), bareCode(navigator.language), "en", ...codes];
    this.#source.replaceChildren(...languageOptions(codes));
    this.#source.value = likely.find((code) => codes.includes(code));
    this.#showTargets();
  }

  #showTargets() {
    const chosen = remembered.get("targets") ?? ["en"];
    const codes = byName(this.#routes[this.source] ?? []);
    const others = codes.length > MOST_CHIPS ? codes.filter((code) => !chosen.includes(code)) : [];
    const chip = (code) => {
      const box = create("input", { type: "checkbox", value: code, checked: chosen.includes(code) });
      return create("label", { className: "choice" }, box, create("span", {}, nameOf(code)));
    };
    byId("targets").replaceChildren(...codes.filter((code) => !others.includes(code)).map(chip));
    byId("add-target").replaceChildren(new Option(say("addLanguage"), ""), ...languageOptions(others));
    byId("other-targets").hidden = others.length === 0;
    byId("targets-field").hidden = codes.length === 0;
  }
}
