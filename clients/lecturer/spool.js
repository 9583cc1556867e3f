const BATCH_PIECES = 5;
const STALE_SECONDS = 3600;

const answer = (asking) =>
  new Promise((resolve, reject) => {
    asking.onsuccess = () => resolve(asking.result);
    asking.onerror = () => reject(asking.error);
  });

/** Null where the browser stores nothing. Audio that a lecture left behind long ago is dropped first. */
const database = (async () => {
  const opening = indexedDB.open("simulect", 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore("audio", { keyPath: ["token", "end"] }).createIndex("written", "written");
  };
  const store = (await answer(opening)).transaction("audio", "readwrite").objectStore("audio");
  const stale = IDBKeyRange.upperBound(Date.now() - STALE_SECONDS * 1000);
  for (const key of await answer(store.index("written").getAllKeys(stale))) store.delete(key);
  return opening.result;
})().catch(() => null);

/** A copy of the backlog in the browser's database, for the page after a reload. Samples are counted as they come. */
export class Spool {
  #token;
  #closed = false;
  #batch = [];
  #end = 0;

  constructor(token) {
    this.#token = token;
    addEventListener("pagehide", () => this.flush());
  }

  /** What an earlier page left, and how many samples came before that. Call this before `add`. */
  async recover() {
    const reading = await this.#change((store) => store.getAll(this.#until(Infinity)));
    const batches = reading ? await answer(reading).catch(() => []) : [];
    // A full disk can leave a hole, and what lies before one cannot be placed.
    const first = batches.findLastIndex((batch, index) => batch.start !== batches[index - 1]?.end);
    this.#end = batches.at(-1)?.end ?? 0;
    return { pieces: batches.slice(first).flatMap(({ pieces }) => pieces), forgotten: batches[first]?.start ?? 0 };
  }

  add(samples) {
    if (this.#batch.push(samples) >= BATCH_PIECES) this.flush();
  }

  flush() {
    const [pieces, start] = [this.#batch.splice(0), this.#end];
    const end = (this.#end += pieces.reduce((sum, piece) => sum + piece.length, 0));
    const batch = { token: this.#token, start, end, pieces, written: Date.now() };
    if (end > start) this.#change((store) => store.put(batch));
  }

  /** Drop what lies within this many samples from the start. */
  forget(count) {
    this.#change((store) => store.delete(this.#until(count)));
  }

  close({ keep }) {
    if (!keep) this.forget(Infinity);
    this.#closed = true;
  }

  #until(count) {
    return IDBKeyRange.bound([this.#token, 0], [this.#token, count]);
  }

  async #change(action) {
    if (this.#closed) return null;
    try {
      const transaction = (await database).transaction("audio", "readwrite", { durability: "relaxed" });
      const asking = action(transaction.objectStore("audio"));
      transaction.commit(); // At once, or a page that is leaving would lose it.
      return asking;
    } catch {
      return null; // The backlog in memory serves for everything but a reload.
    }
  }
}
