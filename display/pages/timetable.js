import { browserMemory } from "./memory.js";
import { ask } from "./site.js";

const ASKING_SECONDS = 3;
const MOST_REMEMBERED = 100;

/** Asks what a course is doing, again and again. `onAnswer` gets `{ name, running }`, or null for a dead link. */
export class Timetable {
  #code;
  #handlers;
  #timer = null;
  #wanted = false;

  constructor(code, handlers) {
    this.#code = code;
    this.#handlers = handlers;
    document.addEventListener("visibilitychange", () => this.#wanted && !document.hidden && this.#ask());
  }

  follow(wanted) {
    if (wanted === this.#wanted) return;
    this.#wanted = wanted;
    if (wanted) this.#ask();
    else clearTimeout(this.#timer);
  }

  async #ask() {
    const course = await ask(`${this.#code}/course`).catch(() => undefined);
    if (!this.#wanted) return;
    clearTimeout(this.#timer);
    if (course !== null) this.#timer = setTimeout(() => document.hidden || this.#ask(), ASKING_SECONDS * 1000);
    if (course === undefined) this.#handlers.onLost?.();
    else this.#handlers.onAnswer(course);
  }
}

// The server never tells a lecture's course, so only a browser that came by the course's link knows the way back.
const remembered = () => browserMemory.get("courses") ?? [];

export const courseOf = (lecture) => remembered().find(([one]) => one === lecture)?.[1];

export function rememberCourse(lecture, course) {
  const others = remembered().filter(([one]) => one !== lecture);
  browserMemory.set("courses", [[lecture, course], ...others].slice(0, MOST_REMEMBERED));
}
