import { quietly } from "./api.js";
import { clock } from "./clock.js";
import { agrees, attempt, button } from "./dialogs.js";
import { byId, create } from "./elements.js";
import { say } from "./wording.js";

/** The slides that students have been shown, the newest first. */
export class Gallery {
  api = null;
  #list = byId("gallery");
  #items = new Map();
  // A picture needs the key, so the browser cannot load it lazily by itself.
  #watcher = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) this.#loadPicture(target);
  });

  async load() {
    for (const slide of (await quietly(this.api("/slides"))) ?? []) this.show(slide);
  }

  show({ number, picture, start }) {
    if (!picture) this.#remove(number);
    else if (!this.#items.has(number)) this.#insert(number, start);
    byId("no-slides").hidden = this.#items.size > 0;
  }

  #insert(number, start) {
    const name = say("slideAt", number + 1, clock(start));
    const erase = button(say("erase"), () => attempt(() => this.#erase(number)), "plain danger");
    erase.ariaLabel = `${say("erase")}: ${name}`;
    const caption = create("div", { className: "row" }, create("span", { className: "hint grow" }, name), erase);
    const item = create("li", { value: number }, create("img", { alt: "" }), caption);
    this.#list.insertBefore(item, [...this.#list.children].find(({ value }) => value < number) ?? null);
    this.#items.set(number, item);
    this.#watcher.observe(item);
  }

  async #loadPicture(item) {
    const picture = await quietly(this.api(`/slides/${item.value}`));
    if (!picture) return;
    this.#watcher.unobserve(item);
    const image = item.firstChild;
    image.onload = () => URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(picture);
  }

  async #erase(number) {
    if (!(await agrees("eraseSlide", number + 1))) return;
    await this.api(`/slides/${number}`, { method: "DELETE" });
    this.show({ number });
    await this.load(); // The picture goes from every place where it was shown.
  }

  #remove(number) {
    this.#items.get(number)?.remove();
    this.#items.delete(number);
  }
}
