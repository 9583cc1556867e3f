let wanted = false;
let lock = null; // A promise of the lock, or of null if it was refused.

/** Browsers offer this over HTTPS only, and may refuse it to save the battery. */
export function keepAwake(awake) {
  wanted = awake;
  if (!wanted) release();
  else if (!document.hidden) lock ??= navigator.wakeLock?.request("screen").catch(() => null);
}

function release() {
  lock?.then((held) => held?.release());
  lock = null;
}

// A hidden page loses its lock, and has to ask again.
document.addEventListener("visibilitychange", () => {
  release();
  keepAwake(wanted);
});
