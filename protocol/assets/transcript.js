import { create, setText } from "./elements.js";
import { wordGap } from "./languages.js";

/** A paragraph for one segment: its committed words, then its draft. */
export const createParagraph = () => create("p", {}, create("span"), create("span", { className: "draft" }));

/** `mark` is a few words to show with the segment, if any. */
export function fillParagraph(paragraph, segment, { rightToLeft = false, mark = "" } = {}) {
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

/** Elements under one parent, in the order of their numbers. Each is made when it is first asked for. */
export class Numbered extends Map {
  #parent;
  #make;

  constructor(parent, make) {
    super();
    this.#parent = parent;
    this.#make = make;
  }

  at(number) {
    if (!this.has(number)) {
      const element = this.#make(number);
      let before = this.has(number - 1) ? number - 1 : -1;
      if (before < 0) for (const other of this.keys()) if (other < number && other > before) before = other;
      if (before < 0) this.#parent.prepend(element);
      else this.get(before).after(element);
      this.set(number, element);
    }
    return this.get(number);
  }

  delete(number) {
    this.get(number)?.remove();
    return super.delete(number);
  }

  clear() {
    super.clear();
    this.#parent.replaceChildren();
  }
}

/** Segments as paragraphs, in the order of their numbers. Nothing here reads the layout, so a burst costs one. */
export class Transcript {
  #paragraphs;

  constructor(element) {
    this.#paragraphs = new Numbered(element, (number) => {
      const paragraph = createParagraph();
      paragraph.dataset.segment = number;
      return paragraph;
    });
  }

  show(segment, options) {
    fillParagraph(this.#paragraphs.at(segment.segment), segment, options);
  }

  forgetBefore(first) {
    for (const number of this.#paragraphs.keys()) if (number < first) this.#paragraphs.delete(number);
  }

  clear() {
    this.#paragraphs.clear();
  }
}
