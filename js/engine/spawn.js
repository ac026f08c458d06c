// Starts module workers from their text, which works on any origin and from a file on disk.
import { loadAsset } from "./assets.js";

// A worker that is killed fires no event, but it does release its locks.
const HOLD_A_LOCK = `navigator.locks?.request(self.name, () => new Promise(() =>
  postMessage("locked"))).catch(() => {});`;

/**
 * A function that starts the worker in this asset. A worker fires "error" however it ends.
 * @param {string} asset
 */
export async function spawner(asset) {
  const script = new Blob([HOLD_A_LOCK, await loadAsset(asset)], { type: "text/javascript" });
  // Chromium starts no module worker from the blob: URL of a page opened from disk.
  const url = location.protocol === "file:" ? await dataUrl(script) : URL.createObjectURL(script);
  return () => {
    const name = `${asset} ${crypto.getRandomValues(new Uint32Array(2))}`;
    const worker = new Worker(url, { type: "module", name });
    worker.addEventListener("message", (event) => {
      if (event.data !== "locked") return;
      event.stopImmediatePropagation();
      const error = new ErrorEvent("error", { message: "it was ended from outside" });
      navigator.locks.request(name, () => worker.dispatchEvent(error));
    });
    return worker;
  };
}

/** @param {Blob} blob @returns {Promise<string>} */
function dataUrl(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
