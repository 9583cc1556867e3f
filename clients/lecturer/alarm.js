import { byId } from "./elements.js";
import { remembered } from "./key.js";
import { PULSE_SECONDS, onPulse } from "./pulse.js";

// Trouble that passes at once is not worth a sound, and a lecturer who cannot mend it should not be plagued.
const RING_AT_SECONDS = [3, 20, 60];
const ALERT_HERTZ = [880, 660, 880, 660];
const ALL_CLEAR_HERTZ = [523, 784];
const NOTE_SECONDS = 0.18;

/** Tells a lecturer whose slides cover the page that students are getting no text, and when they are again. */
export class Alarm {
  #box = byId("alerts");
  #context = new AudioContext();
  #troubledSeconds = 0;

  constructor(isTroubled) {
    this.#box.checked = remembered.get("alerts") ?? true;
    this.#box.addEventListener("change", () => {
      remembered.set("alerts", this.#box.checked);
      this.ring(); // To try the volume.
    });
    onPulse(() => this.#check(isTroubled()));
  }

  ring() {
    this.#play(ALERT_HERTZ);
  }

  #check(troubled) {
    if (!troubled && this.#troubledSeconds >= RING_AT_SECONDS[0]) this.#play(ALL_CLEAR_HERTZ);
    this.#troubledSeconds = troubled ? this.#troubledSeconds + PULSE_SECONDS : 0;
    if (RING_AT_SECONDS.includes(this.#troubledSeconds)) this.ring();
  }

  #play(notes) {
    if (!this.#box.checked) return;
    const context = this.#context;
    context.resume();
    notes.forEach((frequency, index) => {
      const start = context.currentTime + index * NOTE_SECONDS;
      const [tone, volume] = [new OscillatorNode(context, { frequency }), new GainNode(context, { gain: 0 })];
      volume.gain.setTargetAtTime(0.3, start, 0.005).setTargetAtTime(0, start + NOTE_SECONDS / 2, 0.02);
      tone.connect(volume).connect(context.destination);
      tone.start(start);
      tone.stop(start + NOTE_SECONDS);
    });
  }
}
