/**
 * Runs `load` once and shares its result, but tries again after a failure.
 * @template T @param {() => Promise<T>} load @returns {() => Promise<T>}
 */
export function untilLoaded(load) {
  /** @type {Promise<T> | undefined} */
  let loading;
  return () =>
    (loading ??= load().catch((error) => {
      loading = undefined;
      throw error;
    }));
}

/**
 * The promise, or the signal's reason as soon as it aborts.
 * @template T @param {Promise<T>} promise @param {AbortSignal} signal @returns {Promise<T>}
 */
export function abortable(promise, signal) {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** A signal that aborts with the first of these. @param {(AbortSignal | undefined)[]} signals */
export const anySignal = (...signals) => AbortSignal.any(signals.filter((s) => s !== undefined));
