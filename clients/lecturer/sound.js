import { byId, setText } from "./elements.js";
import { browserMemory } from "./memory.js";
import { Microphone } from "./microphone.js";

const METER_DECIBELS = 60;
const METER_FALL = 0.04; // For each piece. It rises at once and falls slowly, so that the eye can follow.

/** The microphone's part of the page: the choice of device, the level meter, and what is wrong. */
export class Sound {
  #menu = byId("microphone");
  #microphone;
  #onChange;
  #level = 0;
  #wanted = false;

  constructor({ onSamples, onChange }) {
    this.#onChange = onChange;
    this.#microphone = new Microphone({
      onSamples: (samples) => {
        this.#showLevel(Math.max(loudness(samples), this.#level - METER_FALL));
        onSamples(samples);
      },
      onChange: () => this.#show(),
    });
    byId("listen").addEventListener("click", () => this.open());
    this.#menu.addEventListener("change", () => {
      browserMemory.set("microphone", this.#menu.value);
      if (this.#wanted) this.open();
    });
    navigator.mediaDevices.addEventListener("devicechange", () => this.#onDeviceChange());
    this.#listDevices();
  }

  get rate() {
    return this.#microphone.rate;
  }

  get isFaulty() {
    return Boolean(this.#microphone.fault);
  }

  open() {
    this.#wanted = true;
    return this.#microphone.open(browserMemory.get("microphone"));
  }

  close() {
    this.#wanted = false;
    return this.#microphone.close();
  }

  async #onDeviceChange() {
    const before = this.#menu.value;
    await this.#listDevices();
    const chosen = browserMemory.get("microphone") ?? "";
    const isBack = this.#menu.value === chosen && (before !== chosen || !this.#microphone.isOpen);
    if (this.#wanted && isBack) this.open();
  }

  /** Browsers name their devices only once a microphone has been allowed. */
  async #listDevices() {
    const devices = (await navigator.mediaDevices.enumerateDevices()).filter(
      ({ kind, deviceId, label }) => kind === "audioinput" && label && deviceId !== "default",
    );
    const chosen = browserMemory.get("microphone");
    this.#menu.replaceChildren(
      new Option("Default microphone", ""),
      ...devices.map(({ label, deviceId }) => new Option(label, deviceId, false, deviceId === chosen)),
    );
  }

  #show() {
    const { isOpen, fault } = this.#microphone;
    setText(byId("microphone-fault"), fault);
    if (fault) byId("microphone-fault").scrollIntoView({ block: "nearest" });
    setText(byId("listen"), fault ? "Try again" : "Test");
    byId("listen").hidden = isOpen;
    this.#showLevel(0);
    if (isOpen) this.#listDevices();
    this.#onChange();
  }

  #showLevel(level) {
    this.#level = level;
    byId("level").style.transform = `scaleX(${level})`;
    byId("meter").setAttribute("aria-valuenow", Math.round(level * 100));
  }
}

/** From 0 to 1, on a scale of decibels. */
function loudness(samples) {
  const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0) / 32768;
  return Math.max(0, 1 + (20 * Math.log10(peak)) / METER_DECIBELS);
}
