import { quietly } from "./api.js";
import { fillScreen, tell } from "./dialogs.js";
import { byId, setText } from "./elements.js";
import { onPulse } from "./pulse.js";
import { say } from "./wording.js";

const REST_SECONDS = 0.6; // Pages that are only leafed past do not reach the students.
const AHEAD_PAGES = 3; // Loaded in each direction, so that a turn is instant and a short outage goes unseen.
const CLICKER_STEPS = { PageDown: 1, PageUp: -1 };
const ARROW_STEPS = { ArrowRight: 1, ArrowLeft: -1 };
const STAGE_STEPS = { ArrowDown: 1, ArrowUp: -1, " ": 1, Backspace: -1, Home: -Infinity, End: Infinity };

/** An uploaded PDF. Students see none of it until the lecturer turns a page, or shows one. */
export class Deck {
  #slides;
  #count = 0;
  #page = 0;
  #pictures = new Map(); // Promises of addresses, by page.
  #turnedAt = null; // Set until the students have the present page.
  #busy = false;

  /** `slides` is as for Sharing. */
  constructor(slides) {
    this.#slides = slides;
    byId("previous").addEventListener("click", () => this.#turn(this.#page - 1));
    byId("next").addEventListener("click", () => this.#turn(this.#page + 1));
    byId("stage-page").addEventListener("click", () => this.#turn(this.#page + 1));
    byId("page-number").addEventListener("change", ({ target }) => this.#turn(Math.round(target.value) - 1));
    byId("show-page").addEventListener("click", () => this.#turn(this.#page));
    byId("present").addEventListener("click", () => this.#present());
    addEventListener("keydown", (event) => this.#onKey(event));
    onPulse(() => this.#publish());
    quietly(slides.api("/deck")).then((deck) => deck?.pages && !this.#count && this.#use(deck, slides.lecture.page));
  }

  async upload(file) {
    this.#use(await this.#slides.api("/deck", { method: "PUT", query: { name: file.name }, body: file }), 0);
  }

  #use({ pages }, page) {
    for (const number of this.#pictures.keys()) this.#dropPicture(number);
    this.#count = byId("page-number").max = pages;
    this.#turnedAt = null;
    byId("deck").hidden = false;
    setText(byId("page-count"), say("ofPages", pages));
    this.#open(page);
  }

  #present() {
    this.#turn(this.#page);
    fillScreen(byId("stage"));
  }

  #onKey(event) {
    const dialog = document.querySelector("dialog[open]");
    const onStage = dialog === byId("stage");
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (!this.#count || !this.#slides.isRunning() || isModified || (dialog && !onStage)) return;
    // A clicker must work wherever the focus was left, but a field needs its arrow keys.
    const inField = event.target.matches(".entry, select");
    const step = { ...CLICKER_STEPS, ...(!inField && ARROW_STEPS), ...(onStage && STAGE_STEPS) }[event.key];
    if (step) this.#turn(this.#page + step);
    else if (onStage && [".", "b"].includes(event.key)) dialog.classList.toggle("blank");
    else if (event.key !== "F5") return;
    else if (!onStage) this.#present(); // A clicker's start button, which would otherwise reload the page.
    event.preventDefault();
  }

  #turn(page) {
    this.#open(page);
    this.#turnedAt = performance.now();
  }

  async #open(wish) {
    const page = (this.#page = Math.max(0, Math.min(wish, this.#count - 1)));
    this.#slides.remember({ page });
    byId("page-number").value = page + 1;
    byId("stage").classList.remove("blank");
    const address = await this.#picture(page);
    if (page !== this.#page) return;
    if (address) byId("page").src = byId("stage-page").src = address;
    else tell(say("noAnswer"), { fault: true });
    const isNear = (other) => other >= 0 && other < this.#count && Math.abs(other - page) <= AHEAD_PAGES;
    for (const other of this.#pictures.keys()) if (!isNear(other)) this.#dropPicture(other);
    for (let other = page - AHEAD_PAGES; other <= page + AHEAD_PAGES; other++) if (isNear(other)) this.#picture(other);
  }

  #picture(page) {
    const load = async () => {
      const picture = await quietly(this.#slides.api(`/deck/${page}`));
      if (!picture) this.#pictures.delete(page);
      return picture && URL.createObjectURL(picture);
    };
    if (!this.#pictures.has(page)) this.#pictures.set(page, load());
    return this.#pictures.get(page);
  }

  #dropPicture(page) {
    this.#pictures.get(page).then(URL.revokeObjectURL);
    this.#pictures.delete(page);
  }

  async #publish() {
    const { lecture, api, isRunning, onSlide } = this.#slides;
    const turnedAt = this.#turnedAt;
    const hasRested = turnedAt !== null && performance.now() - turnedAt > REST_SECONDS * 1000;
    if (!hasRested || this.#busy || lecture.paused || !isRunning()) return;
    this.#busy = true;
    try {
      onSlide(await api(`/deck/${this.#page}/show`, { method: "POST" }));
    } catch (error) {
      if (error.mayPass) return;
      tell(error.message, { fault: true });
    } finally {
      this.#busy = false;
    }
    if (this.#turnedAt === turnedAt) this.#turnedAt = null;
  }
}
