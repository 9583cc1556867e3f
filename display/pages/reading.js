import { bestLanguage, rememberLanguage } from "./choice.js";
import { Feed } from "./feed.js";
import { languageOption, sortedByName } from "./languages.js";
import { tabMemory } from "./memory.js";

/** A lecture in the best language that it has for this reader, who can choose another from `menu`. */
export class Reading {
  status = null;
  code = null;
  #known = new Map(); // Every language that the lecture has offered, by its code.
  #menu;
  #feed;
  #handlers;

  /** `handlers` has `onLanguage()`, after which the text comes afresh, `onEvents(events)` for segments and slides,
   *  `onState()`, and `onGone(why)` with "unknown" or "removed". */
  constructor(menu, handlers, wishes) {
    this.#menu = menu;
    this.#handlers = handlers;
    this.#feed = new Feed(
      {
        onEvents: (events) => this.#onEvents(events),
        onRefusal: (cause) => this.#onRefusal(cause),
        onLostChange: handlers.onState,
      },
      wishes,
    );
    menu.addEventListener("change", () => {
      rememberLanguage(menu.value);
      this.#read(menu.value);
      handlers.onState();
    });
  }

  get language() {
    return this.#feed.language;
  }

  get ended() {
    return this.status?.state === "ended";
  }

  get state() {
    if (this.#feed.lost && !this.ended) return "lost";
    if (!this.status) return "connecting";
    const { state, paused, source, languages } = this.status;
    if (paused && !this.ended) return "paused";
    const isServed = this.language === source || languages.some(({ code }) => code === this.language);
    return state === "live" && !isServed ? "waiting" : state;
  }

  isRightToLeft(code) {
    return this.#known.get(code)?.right_to_left ?? false;
  }

  /** The status comes first, for the languages. */
  open(code) {
    this.code = code;
    this.status = null;
    this.#feed.watch(code, null);
  }

  #onEvents(events) {
    const before = this.language;
    const status = events.findLast(({ type }) => type === "status");
    if (status?.removed) return this.#leave("removed");
    if (status) this.#onStatus(status);
    if (this.language === before) this.#handlers.onEvents(events.filter(({ type }) => type !== "status"));
    if (status) this.#handlers.onState();
  }

  #onStatus(status) {
    this.status = status;
    // The language being read stays, across a reload too, even if its worker has left for a moment.
    const read = tabMemory.get("reading");
    const languages = [...(read?.lecture === this.code && !this.ended ? [read.language] : []), ...status.languages];
    for (const language of languages) this.#known.set(language.code, language);
    const offered = [...new Set([...languages.map(({ code }) => code), status.source])];
    const best = bestLanguage(offered, status.source);
    if (best !== this.language) this.#read(best);
    this.#offer(offered);
  }

  #onRefusal(cause) {
    tabMemory.set("reading", null);
    if (this.language && cause !== "unknown-code") this.open(this.code); // The language has gone since the last status.
    else this.#leave("unknown");
  }

  #leave(why) {
    this.status = null;
    this.#feed.close();
    this.#handlers.onGone(why);
  }

  #read(language) {
    tabMemory.set("reading", { lecture: this.code, language: this.#described(language) });
    this.#feed.watch(this.code, language);
    this.#handlers.onLanguage();
  }

  #described(code) {
    return this.#known.get(code) ?? { code, name: code };
  }

  #offer(codes) {
    const languages = sortedByName(codes.map((code) => this.#described(code)));
    // Replacing the options would close the menu under a finger.
    if (languages.map(({ code }) => code).join() !== [...this.#menu.options].map(({ value }) => value).join()) {
      this.#menu.replaceChildren(...languages.map(languageOption));
    }
    this.#menu.value = this.language;
    this.#menu.disabled = false;
  }
}
