const AT_END_PIXELS = 4;
const NEAR_END_PIXELS = 32;
const SPARE_PIXELS = 120;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** Keeps the end of a growing text in view, until the reader scrolls back. `button` then returns to it. */
export class Follower {
  #scroller;
  #text;
  #button;
  #following;
  #top = 0;
  #height = 0;
  #width = 0;

  /** The text's parent is a plain box inside the scroller. */
  constructor(scroller, text, button) {
    this.#scroller = scroller;
    this.#text = text;
    this.#button = button;
    this.#follow(true);
    scroller.addEventListener("scroll", () => this.#onScroll(), { passive: true });
    button.addEventListener("click", () => {
      scroller.focus({ preventScroll: true }); // The button is about to vanish.
      this.returnToEnd();
    });
    const observer = new ResizeObserver(() => this.#onResize());
    observer.observe(text);
    observer.observe(scroller, { box: "border-box" });
  }

  returnToEnd() {
    this.#follow(true);
    this.#onResize();
  }

  get following() {
    return this.#following;
  }

  /** Stop following, and show this element. */
  reveal(element) {
    this.#follow(false);
    const [box, view] = [element.getBoundingClientRect(), this.#scroller.getBoundingClientRect()];
    this.#scroller.scrollTop += box.top - view.top - Math.max(0, (view.height - box.height) / 3);
    this.#top = this.#scroller.scrollTop;
    this.#follow(this.#pixelsBelow < AT_END_PIXELS);
  }

  /** Make a change, and keep `anchor` where it is on the screen. Safari does not do that by itself. */
  steadily(anchor, change) {
    const before = anchor?.getBoundingClientRect().top;
    change();
    const moved = anchor?.offsetParent ? anchor.getBoundingClientRect().top - before : 0;
    if (Math.abs(moved) < 1) return;
    this.#scroller.scrollTop += moved;
    this.#top = this.#scroller.scrollTop;
  }

  #follow(following) {
    this.#following = this.#button.hidden = following;
    this.#scroller.classList.toggle("following", following);
  }

  get #pixelsBelow() {
    return this.#scroller.scrollHeight - this.#scroller.clientHeight - this.#scroller.scrollTop;
  }

  #onScroll() {
    const top = this.#scroller.scrollTop;
    if (top < this.#top && this.#pixelsBelow > AT_END_PIXELS) this.#follow(false);
    else if (this.#pixelsBelow < NEAR_END_PIXELS) this.#follow(true);
    this.#top = top;
  }

  #onResize() {
    // A draft that loses a line keeps its room, or the text above would bob up and down.
    const needed = this.#text.offsetHeight;
    if (this.#width !== this.#text.offsetWidth) [this.#width, this.#height] = [this.#text.offsetWidth, 0];
    this.#height = Math.min(Math.max(this.#height, needed), needed + SPARE_PIXELS);
    this.#text.parentElement.style.minHeight = `${this.#height}px`;
    if (this.#following) {
      const glide = !stillness.matches && this.#pixelsBelow < this.#scroller.clientHeight / 2;
      this.#scroller.scrollTo({ top: this.#scroller.scrollHeight, behavior: glide ? "smooth" : "auto" });
    }
    this.#top = this.#scroller.scrollTop;
  }
}
