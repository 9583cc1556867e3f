import { clock } from "./clock.js";
import { jittered } from "./connection.js";
import { byId, create, setText } from "./elements.js";
import { say } from "./wording.js";

const RETRY_SECONDS = 4;

/** The slides: one beside the text, small ones within it, and any of them enlarged at a tap. */
export class Slides {
  #code;
  #shown = []; // In the order of their numbers.
  #beside;
  #enlarged;
  #retryTimer;

  constructor(code) {
    this.#code = code;
    byId("slide").addEventListener("click", () => this.#enlarge(this.#beside));
    byId("enlarged").addEventListener("click", () => byId("enlarged").close());
    byId("lecture").addEventListener("error", () => this.#retrySoon(), { capture: true });
  }

  add(slide) {
    const others = this.#shown.filter(({ number }) => number !== slide.number);
    this.#shown = slide.picture ? [...others, slide].sort((one, other) => one.number - other.number) : others;
    if (!slide.picture && this.#enlarged?.number === slide.number) {
      byId("enlarged").close();
      byId("enlarged-picture").removeAttribute("src");
    }
  }

  appearingIn(segment) {
    return this.#shown.filter((slide) => slide.segment === segment);
  }

  /** Show the slide that was up during this segment. Before the first slide, that one stands in. */
  showFor(segment) {
    const slide = this.#shown.findLast((one) => one.segment <= segment) ?? this.#shown[0];
    byId("stage").hidden = !slide;
    byId("lecture").classList.toggle("has-slides", Boolean(slide));
    if (slide?.picture === this.#beside?.picture) return;
    this.#beside = slide;
    if (slide) Object.assign(byId("slide-picture"), this.#picture(slide));
    else byId("slide-picture").removeAttribute("src");
    setText(byId("slide-caption"), slide ? this.#name(slide) : "");
  }

  createMark(slide) {
    // `loading` comes first, or Safari would fetch the picture at once.
    const picture = create("img", { loading: "lazy", ...this.#picture(slide), alt: "" });
    const time = create("span", { className: "hint" }, clock(slide.start));
    const caption = create("span", {}, this.#name(slide), " ", time);
    return create("button", { className: "slide-mark", onclick: () => this.#enlarge(slide) }, picture, caption);
  }

  /** A browser never asks again for a picture that a weak signal has lost. */
  #retrySoon() {
    this.#retryTimer ??= setTimeout(() => {
      this.#retryTimer = null;
      for (const picture of byId("lecture").querySelectorAll("img[src]")) {
        if (picture.complete && !picture.naturalWidth) picture.setAttribute("src", picture.getAttribute("src"));
      }
    }, jittered(RETRY_SECONDS) * 1000);
  }

  #name(slide) {
    return say("slideNumber", slide.number + 1);
  }

  #picture(slide) {
    return { src: `${this.#code}/slides/${encodeURIComponent(slide.picture)}`, alt: this.#name(slide) };
  }

  #enlarge(slide) {
    this.#enlarged = slide;
    Object.assign(byId("enlarged-picture"), this.#picture(slide));
    byId("enlarged").showModal();
  }
}
