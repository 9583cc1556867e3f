import { byId, create, setText } from "./elements.js";
import { currentKey, forgetKey } from "./key.js";
import { bareCode, languageOption, sortedByName } from "./languages.js";
import { browserMemory } from "./memory.js";

const RETRY_SECONDS = 2;
const NO_WORKER = "No worker is ready yet; its model may still be loading. The languages appear here when one is.";
const NO_SERVER = "The server does not answer. Check that it is running. This page keeps trying.";

/** The form that describes a new lecture. It remembers every choice. */
export class Setup {
  #served = { languages: [], targets: {} };
  #source = byId("source");
  #timer;

  /** `onStart` is given the lecture's details, and may take its time. */
  constructor(onStart) {
    const title = byId("title");
    title.value = browserMemory.get("title") ?? "";
    title.addEventListener("input", () => browserMemory.set("title", title.value));
    this.#source.addEventListener("change", () => {
      browserMemory.set("source", this.#source.value);
      this.#showTargets();
    });
    byId("targets").addEventListener("change", () => browserMemory.set("targets", this.#targets));
    byId("forget").addEventListener("click", forgetKey);
    byId("form").addEventListener("submit", async (event) => {
      event.preventDefault();
      byId("start").disabled = true;
      setText(byId("fault"), "");
      await onStart(this.#details);
      byId("start").disabled = false;
    });
  }

  /** Asks until the server has some. */
  async loadLanguages() {
    clearTimeout(this.#timer);
    const served = await fetch("../api/languages")
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
    const ready = Object.keys(served?.targets ?? {}).length > 0;
    setText(byId("unready"), ready ? "" : served ? NO_WORKER : NO_SERVER);
    byId("start").disabled = this.#source.disabled = !ready;
    if (!ready) {
      this.#timer = setTimeout(() => this.loadLanguages(), RETRY_SECONDS * 1000);
      return;
    }
    this.#served = served;
    this.#showSources();
    this.#showTargets();
  }

  get #targets() {
    return [...byId("targets").querySelectorAll(":checked")].map(({ value }) => value);
  }

  get #details() {
    const source = this.#source.value;
    const rightToLeft = this.#named([source])[0].right_to_left;
    return { key: currentKey(), title: byId("title").value.trim(), source, targets: this.#targets, rightToLeft };
  }

  #named(codes) {
    return sortedByName(this.#served.languages.filter(({ code }) => codes.includes(code)));
  }

  #showSources() {
    const codes = Object.keys(this.#served.targets);
    const likely = [browserMemory.get("source"), bareCode(navigator.language), "en", ...codes];
    this.#source.replaceChildren(...this.#named(codes).map(languageOption));
    this.#source.value = likely.find((code) => codes.includes(code));
  }

  #showTargets() {
    const chosen = browserMemory.get("targets") ?? ["en"];
    const choices = this.#named(this.#served.targets[this.#source.value]).map(({ code, name }) => {
      const box = create("input", { type: "checkbox", value: code, checked: chosen.includes(code) });
      return create("label", { className: "choice" }, box, create("span", { lang: code }, name));
    });
    byId("targets").replaceChildren(...choices);
    byId("targets-field").hidden = choices.length === 0;
  }
}
