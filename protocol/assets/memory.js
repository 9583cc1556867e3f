/** Values kept in one of the browser's storages. Where that is blocked or full, they last as long as the page. */
class Memory {
  #storageName;
  #values = new Map();

  constructor(storageName) {
    this.#storageName = storageName;
  }

  get(name) {
    // Read once, so that a choice in another tab does not change this one.
    if (!this.#values.has(name)) this.#values.set(name, this.#read(name));
    return this.#values.get(name);
  }

  set(name, value) {
    this.#values.set(name, value);
    try {
      window[this.#storageName].setItem(`simulect.${name}`, JSON.stringify(value));
    } catch {
      // The map has it.
    }
  }

  #read(name) {
    try {
      return JSON.parse(window[this.#storageName].getItem(`simulect.${name}`));
    } catch {
      return null;
    }
  }
}

export const browserMemory = new Memory("localStorage");
export const tabMemory = new Memory("sessionStorage");
