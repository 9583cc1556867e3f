import { byId, setText } from "./elements.js";
import { bareCode } from "./languages.js";
import { nameOf, say } from "./wording.js";

const MOST_WAITING = 4;
const HASTE = 0.15; // For each sentence that waits, since a translation is often longer than the speech.

/** Other voices would send the lecture to the browser's maker. */
function voiceOnDevice(language) {
  const voices = window.speechSynthesis?.getVoices() ?? [];
  const able = voices.filter((voice) => voice.localService && bareCode(voice.lang) === language);
  return able.find((voice) => voice.default) ?? able.find((voice) => voice.lang === navigator.language) ?? able[0];
}

/** Reads final sentences aloud. It is off at every visit: a phone must not start to talk in a lecture hall. */
export class Voice {
  #switch = byId("aloud");
  #language = null;
  #latest = null;
  #waiting = [];
  #speaking = null;

  constructor() {
    window.speechSynthesis?.addEventListener?.("voiceschanged", () => this.offer(this.#language));
    this.#switch.addEventListener("change", () => {
      const latest = this.#latest;
      this.hush();
      if (latest) this.hear(latest);
      // An iPhone lets a page speak only if it has once done so at a tap.
      if (this.#switch.checked && !this.#speaking) this.#speak({ lang: this.#language, committed: " " });
    });
  }

  /** Browsers are slow to list their voices, so this waits until the student looks at the options. */
  offer(language) {
    this.#language = language;
    if (!language) return;
    this.#switch.disabled = !voiceOnDevice(language);
    if (this.#switch.disabled) this.#switch.checked = false;
    setText(byId("aloud-hint"), this.#switch.disabled ? say("noVoice", nameOf(language)) : say("aloudHint"));
  }

  hear(segment) {
    this.#latest = segment;
    if (!this.#switch.checked) return;
    this.#waiting = [...this.#waiting, segment].slice(-MOST_WAITING);
    this.#next();
  }

  withdraw(number) {
    if (this.#latest?.segment === number) this.#latest = null;
    this.#waiting = this.#waiting.filter(({ segment }) => segment !== number);
    if (this.#speaking?.number === number) this.#interrupt();
    this.#next();
  }

  hush() {
    this.#latest = null;
    this.#waiting = [];
    this.#interrupt();
  }

  #interrupt() {
    if (!this.#speaking) return;
    this.#speaking = null;
    speechSynthesis.cancel();
  }

  #next() {
    while (!this.#speaking && this.#waiting.length) this.#speak(this.#waiting.shift());
  }

  #speak({ lang, segment, committed }) {
    const voice = voiceOnDevice(lang);
    if (!voice) return;
    const utterance = new SpeechSynthesisUtterance(committed);
    const speaking = (this.#speaking = { number: segment, utterance }); // If it were collected, it would never end.
    Object.assign(utterance, { voice, lang: voice.lang, rate: 1 + HASTE * this.#waiting.length });
    utterance.onend = utterance.onerror = () => {
      if (this.#speaking !== speaking) return;
      this.#speaking = null;
      this.#next();
    };
    speechSynthesis.speak(utterance);
  }
}
