const [WIDTH, HEIGHT] = [320, 180];
const LEAST_CONTRAST = 24; // Of 255. Less is the noise of compression.
const LEAST_CELLS = 30; // More than a pointer that moves or a caret that blinks, and less than a short word.
const STILL_LOOKS = 2;

/** Finds the moments at which a moving picture shows something new, and has come to rest. */
export class Changes {
  #canvas = new OffscreenCanvas(WIDTH, HEIGHT).getContext("2d", { willReadFrequently: true });
  #resting = null; // The picture as it was when it last moved.
  #stillLooks = 0;
  #taken = null;

  /** Call this at a steady pace. Returns whether the picture is worth sending. */
  look(picture) {
    this.#canvas.imageSmoothingQuality = "medium";
    this.#canvas.drawImage(picture, 0, 0, WIDTH, HEIGHT);
    const cells = this.#canvas.getImageData(0, 0, WIDTH, HEIGHT).data;
    if (differ(cells, this.#resting)) [this.#resting, this.#stillLooks] = [cells, 0];
    else this.#stillLooks++;
    return this.#stillLooks >= STILL_LOOKS && differ(this.#resting, this.#taken);
  }

  /** The picture of the last look has been dealt with. */
  take() {
    this.#taken = this.#resting;
  }
}

function differ(one, other) {
  if (!other) return true;
  let count = 0;
  for (let red = 0; red < one.length && count < LEAST_CELLS; red += 4) {
    const [green, blue] = [red + 1, red + 2];
    const contrast = Math.max(
      Math.abs(one[red] - other[red]),
      Math.abs(one[green] - other[green]),
      Math.abs(one[blue] - other[blue]),
    );
    if (contrast >= LEAST_CONTRAST) count++;
  }
  return count >= LEAST_CELLS;
}
