import { quietly } from "./api.js";
import { agrees, attempt, button, edit, tell } from "./dialogs.js";
import { byId, create, setText } from "./elements.js";
import { byName, counted, joined, number } from "./formats.js";
import { nameOf, say } from "./wording.js";

const PAGE_TERMS = 100; // A list may have tens of thousands, which are searched rather than drawn.
const BLANK = { text: "", misheard: [], translations: {}, keep: false };

const tidy = (text) => text.replace(/[\s\p{Cc}]+/gu, " ").trim();
const folded = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
const searchable = ({ text, misheard, translations }) => [text, ...misheard, ...Object.values(translations)].join("\n");

/** The lecture's terms, to search and to edit. */
export class Terms {
  #api;
  #languages;
  #query = byId("term-query");
  #entries = [];
  #matches = [];
  #limit = PAGE_TERMS;
  #changes = 0;

  /** `languages()` gives those that the lecture is being translated into. */
  constructor(api, languages) {
    this.#api = api;
    this.#languages = languages;
    this.#query.addEventListener("input", () => this.#show(PAGE_TERMS));
    this.#query.form.addEventListener("submit", (event) => {
      event.preventDefault();
      const text = this.#query.value.trim();
      const known = this.#matches.find((term) => term.text.toLowerCase() === text.toLowerCase());
      this.#edit({ ...(known ?? BLANK), text }, known ? [known.text] : []);
    });
    byId("more-terms").addEventListener("click", () => this.#show(this.#limit + PAGE_TERMS));
    byId("remove-terms").addEventListener("click", () => attempt(() => this.#removeMatches()));
  }

  async load() {
    const changes = this.#changes;
    const terms = await quietly(this.#api("/terms"));
    if (terms && changes === this.#changes) this.#use(terms);
  }

  async #change(add, remove) {
    this.#use(await this.#api("/terms", { method: "PATCH", body: { add, remove } }));
    this.#changes++;
  }

  #use(terms) {
    this.#entries = terms.map((term) => ({ ...BLANK, ...term })).map((term) => [term, folded(searchable(term))]);
    this.#show(this.#limit);
  }

  #show(limit) {
    const query = folded(this.#query.value.trim());
    this.#limit = limit;
    this.#matches = this.#entries.filter(([, words]) => words.includes(query)).map(([term]) => term);
    const [found, all] = [this.#matches.length, this.#entries.length];
    setText(byId("term-count"), query ? say("termsFound", number(found), number(all)) : counted("termCount", all));
    setText(byId("remove-terms"), say(query ? "removeFound" : "removeAll"));
    byId("remove-terms").hidden = found < 2;
    byId("more-terms").hidden = found <= limit;
    byId("term-list").replaceChildren(...this.#matches.slice(0, limit).map((term) => this.#item(term)));
  }

  #item(term) {
    const details = joined([
      ...Object.entries(term.translations).map(([code, text]) => `${nameOf(code)}: ${text}`),
      term.keep && say("keptTerm"),
      term.misheard.length && `${say("misheard")}: ${term.misheard.join(", ")}`,
    ]);
    const open = button(create("bdi", {}, term.text), () => this.#edit(term, [term.text]), "term grow");
    open.append(create("span", { className: "hint" }, details));
    const remove = button(say("remove"), () => attempt(() => this.#remove(term)), "plain");
    remove.ariaLabel = `${say("remove")}: ${term.text}`;
    return create("li", { className: "row" }, open, remove);
  }

  async #remove(term) {
    await this.#change([], [term.text]);
    const undo = async () => {
      await this.#change([term], []);
      tell(say("termRestored", term.text));
    };
    tell(say("termRemoved", term.text), { buttons: [button(say("undo"), () => attempt(undo))] });
  }

  async #removeMatches() {
    const texts = this.#matches.map(({ text }) => text);
    if (await agrees("removeTerms", number(texts.length))) await this.#change([], texts);
  }

  #edit(term, replaced) {
    const languages = byName([...this.#languages(), ...Object.keys(term.translations)]);
    const fields = languages.map((lang) =>
      create("input", { className: "entry", maxLength: 200, dir: "auto", lang, value: term.translations[lang] ?? "" }),
    );
    const labelled = (field) => create("label", { className: "field" }, create("span", {}, nameOf(field.lang)), field);
    byId("translations").replaceChildren(...fields.map(labelled));
    byId("term-text").value = term.text;
    byId("misheard").value = term.misheard.join("\n");
    byId("keep-term").checked = term.keep;
    edit(byId("term"), async () => {
      const translations = fields.map(({ lang, value }) => [lang, tidy(value)]).filter(([, text]) => text);
      const edited = {
        text: tidy(byId("term-text").value),
        misheard: byId("misheard").value.split("\n").map(tidy).filter(Boolean),
        translations: Object.fromEntries(translations),
        keep: byId("keep-term").checked,
        origin: "lecturer",
      };
      await this.#change([edited], replaced);
    });
  }
}
