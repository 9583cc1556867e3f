import { byId } from "./elements.js";

/** The kept audio. A tap on a sentence plays from there, and the text follows what is being played. */
export class Player {
  #audio = byId("audio");
  #source;
  #script;

  constructor(code, script) {
    this.#source = `${code}/audio.wav`;
    this.#script = script;
    this.#audio.addEventListener("timeupdate", () => this.#follow());
    byId("transcript").addEventListener("click", ({ target }) => this.#seek(target));
  }

  offer(offered) {
    if (offered === !this.#audio.hidden) return;
    this.#audio.hidden = !offered;
    byId("transcript").classList.toggle("playable", offered);
    if (offered) this.#audio.src = this.#source;
    else this.#audio.removeAttribute("src");
    this.#audio.load();
  }

  /** The browser may hold audio that has just been erased. */
  reload() {
    if (this.#audio.hidden || !this.#audio.readyState) return;
    const { currentTime, paused } = this.#audio;
    this.#audio.src = `${this.#source}?at=${Date.now()}`;
    this.#audio.currentTime = currentTime;
    if (!paused) this.#play();
  }

  #seek(target) {
    const segment = this.#script.segments.get(Number(target.closest("p")?.parentElement.dataset.segment));
    if (this.#audio.hidden || !segment || !getSelection().isCollapsed) return;
    this.#script.current = segment.segment;
    this.#audio.currentTime = segment.start;
    this.#play();
  }

  #play() {
    this.#audio.play().catch(() => {}); // The controls show that it is not playing.
  }

  #follow() {
    const [script, now] = [this.#script, this.#audio.currentTime + 0.01];
    if (this.#audio.paused) return;
    let playing = null;
    for (const one of script.segments.values()) {
      if (one.committed && one.start <= now && one.segment > (playing ?? -1)) playing = one.segment;
    }
    if (playing === null || playing === script.current) return;
    // A reader who has scrolled elsewhere is left in peace.
    const attending = script.current === null || script.rows.isInView(script.current);
    if (attending && !script.rows.isWhollyInView(playing)) script.reveal(playing);
    else script.current = playing;
  }
}
