export const PULSE_SECONDS = 0.5;

const listeners = new Set();
let worker = null;

/**
 * Calls the listener twice a second, in a hidden tab too, where a page's own timers may run only once a minute.
 * Pulses never pile up behind a busy page or a sleeping laptop. Returns a function that ends the calls.
 */
export function onPulse(listener) {
  if (!worker) {
    worker = new Worker(new URL("pulse-worker.js", import.meta.url));
    worker.onmessage = () => {
      worker.postMessage(PULSE_SECONDS);
      for (const each of listeners) each();
    };
    worker.postMessage(PULSE_SECONDS);
  }
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Resolves after at least this long. */
export function pause(seconds) {
  return new Promise((resolve) => {
    const stop = onPulse(() => (seconds -= PULSE_SECONDS) < 0 && resolve(stop()));
  });
}
