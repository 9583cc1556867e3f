const PIECE_SECONDS = 0.04;

/** Runs on the audio thread, which a hidden tab does not slow. Posts 16-bit pieces; any message asks for the rest. */
class Capture extends AudioWorkletProcessor {
  #piece = new Int16Array(Math.round(sampleRate * PIECE_SECONDS));
  #filled = 0;

  constructor() {
    super();
    this.port.onmessage = () => this.#post(true);
  }

  process([[samples = []]]) {
    for (const sample of samples) {
      this.#piece[this.#filled++] = Math.round(Math.max(-1, Math.min(1, sample)) * 32767);
      if (this.#filled === this.#piece.length) this.#post(false);
    }
    return true;
  }

  #post(last) {
    const samples = this.#piece.slice(0, this.#filled);
    this.#filled = 0;
    this.port.postMessage({ samples, last }, [samples.buffer]);
  }
}

registerProcessor("capture", Capture);
