import { Changes } from "./changes.js";
import { tell } from "./dialogs.js";
import { byId, create, setText } from "./elements.js";
import { onPulse } from "./pulse.js";
import { say } from "./wording.js";

const LONGEST_SIDE = 1600;
const QUALITY = 0.85;
const WISH = {
  video: { displaySurface: "window", frameRate: { max: 5 } },
  audio: false,
  selfBrowserSurface: "exclude",
  surfaceSwitching: "include",
};

/** A shared window, from which a picture goes to the students whenever it has changed and settled. */
export class Sharing {
  #slides;
  #video = create("video", { muted: true, playsInline: true });
  #changes = new Changes();
  #busy = false;

  /** `slides` has `lecture`, `api`, `remember(changes)`, `isRunning()` and `onSlide(slide)`. */
  constructor(slides) {
    this.#slides = slides;
    byId("share").hidden = !navigator.mediaDevices.getDisplayMedia; // Phones and tablets have none.
    byId("share").addEventListener("click", () => (this.#video.srcObject ? this.stop() : this.#start()));
    if (slides.lecture.sharing) tell(say("sharingReloaded"), { fault: true });
    this.#show();
    onPulse(() => this.#look());
  }

  stop() {
    this.#video.srcObject?.getTracks().forEach((track) => track.stop());
    this.#video.srcObject = null;
    this.#show();
  }

  async #start() {
    try {
      const stream = await navigator.mediaDevices.getDisplayMedia(WISH);
      stream.getVideoTracks()[0].onended = () => {
        this.stop();
        tell(say("sharingEnded"), { fault: true });
      };
      this.#video.srcObject = stream;
      this.#show();
      await this.#video.play();
    } catch {
      this.stop();
      tell(say("notShared"));
    }
  }

  async #look() {
    const { lecture, api, isRunning, onSlide } = this.#slides;
    const hasPicture = this.#video.readyState >= HTMLMediaElement.HAVE_CURRENT_DATA && this.#video.videoWidth > 0;
    if (!hasPicture || this.#busy || lecture.paused || !isRunning() || !this.#changes.look(this.#video)) return;
    this.#busy = true;
    try {
      onSlide(await api("/slides", { method: "POST", body: await photograph(this.#video) }));
      this.#changes.take();
    } catch (error) {
      if (error.mayPass) return; // The next look tries again, with what the window shows then.
      this.#changes.take();
      tell(error.message, { fault: true });
    } finally {
      this.#busy = false;
    }
  }

  #show() {
    const sharing = Boolean(this.#video.srcObject);
    this.#slides.remember({ sharing });
    setText(byId("share"), say(sharing ? "stopSharing" : "share"));
    setText(byId("slides-hint"), say(sharing ? "sharingHint" : "slidesHint"));
    byId("slides-tab").classList.toggle("active", sharing);
  }
}

function photograph(video) {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(video.videoWidth, video.videoHeight));
  const canvas = new OffscreenCanvas(Math.ceil(video.videoWidth * scale), Math.ceil(video.videoHeight * scale));
  const context = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" });
  context.drawImage(video, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: QUALITY });
}
