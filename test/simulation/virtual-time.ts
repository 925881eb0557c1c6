/** Stands in for `setTimeout` of `node:timers/promises`, so that it follows the global timers. */
export const sleep = (ms, _value, { signal } = {}) =>
  new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    signal?.addEventListener("abort", () => reject(signal.reason));
    setTimeout(resolve, ms);
  });

/** A tick that is queued by a promise's callback comes after all the other callbacks. */
const idle = () => new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)));

/**
 * Runs `main` with timers, `performance.now` and `Math.random` replaced. Time jumps to the next timer whenever
 * nothing else is left to do. Answers false if `main` has not ended by `limitMs`.
 */
export async function onVirtualTime(random, limitMs, main) {
  let now = 0;
  /** The next to fire is last. */
  const timers = [];
  const schedule = (timer) => {
    timer.at = now + timer.ms;
    timers.splice(timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
    return timer;
  };
  const start = (repeats) => (callback, ms) => {
    const timer = { callback, ms, repeats, unref: () => timer };
    return schedule(timer);
  };
  const clear = (timer) => {
    if (timer) timer.callback = undefined;
  };
  const virtual = {
    setTimeout: start(false),
    setInterval: start(true),
    clearTimeout: clear,
    clearInterval: clear,
    performance: { now: () => now },
  };
  const real = Object.fromEntries(Object.keys(virtual).map((name) => [name, globalThis[name]]));
  const realRandom = Math.random;
  Object.assign(globalThis, virtual);
  Math.random = random;
  try {
    let ended = false;
    const running = main();
    const end = () => {
      ended = true;
    };
    running.then(end, end);
    await idle();
    while (!ended) {
      const timer = timers.pop();
      if (!timer || timer.at > limitMs) return false;
      if (!timer.callback) continue;
      now = timer.at;
      if (timer.repeats) schedule(timer);
      timer.callback();
      await idle();
    }
    await running;
    return true;
  } finally {
    Object.assign(globalThis, real);
    Math.random = realRandom;
  }
}
