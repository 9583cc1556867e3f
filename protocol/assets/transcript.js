import { create, setText } from "./elements.js";
import { wordGap } from "./languages.js";

/** Segments as paragraphs, in the order of their numbers. Nothing here reads the layout, so a burst costs one. */
export class Transcript {
  #element;
  #paragraphs = new Map();

  constructor(element) {
    this.#element = element;
  }

  /** `mark` is a few words to show with the segment, if any. */
  show(segment, { rightToLeft = false, mark = "" } = {}) {
    const paragraph = this.#paragraphs.get(segment.segment) ?? this.#insert(segment.segment);
    const [committed, draft] = paragraph.children;
    const gap = segment.committed && segment.draft ? wordGap(segment.lang) : "";
    setText(committed, segment.committed);
    setText(draft, gap + segment.draft);
    paragraph.hidden = !segment.committed && !segment.draft;
    paragraph.lang = segment.lang;
    paragraph.dir = rightToLeft ? "rtl" : "ltr";
    if (mark) paragraph.dataset.mark = mark;
    else delete paragraph.dataset.mark;
  }

  clear() {
    this.#paragraphs.clear();
    this.#element.replaceChildren();
  }

  #insert(number) {
    const paragraph = create("p", {}, create("span"), create("span", { className: "draft" }));
    paragraph.dataset.segment = number;
    let previous = this.#paragraphs.get(number - 1) ?? this.#element.lastElementChild;
    while (previous && Number(previous.dataset.segment) > number) previous = previous.previousElementSibling;
    if (previous) previous.after(paragraph);
    else this.#element.prepend(paragraph);
    this.#paragraphs.set(number, paragraph);
    return paragraph;
  }
}
