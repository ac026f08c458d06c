// A part of the page that is drawn anew from the state, without getting in the user's way.
import { fill, h } from "../dom.js";

const CONTROLS = "input, select, button";

/** @param {Element} control */
function keyOf(control) {
  const { name, type, value, ariaLabel, textContent } = /** @type {HTMLInputElement} */ (control);
  return type === "radio" ? `${name}/${value}` : name || ariaLabel || textContent;
}

/** What a user could tell of two drawings. Ids differ every time. @param {Element} root */
function lookOf(root) {
  const controls = /** @type {HTMLInputElement[]} */ ([...root.querySelectorAll(CONTROLS)]);
  const states = controls.map(({ value, checked, dataset }) => [dataset.typing || value, checked]);
  return (
    new XMLSerializer().serializeToString(root).replace(/"rf-\d+"/g, "") + JSON.stringify(states)
  );
}

/**
 * Redraws only what changed, never in the middle of a click, and keeps the focus and typed text.
 * Listeners may outlive the drawing that made them, so they must read the state when they run.
 * @param {() => import("../dom.js").Child} draw
 */
export function region(draw, className = "stack") {
  const element = h("div", { class: className, tabindex: -1 });
  let pressed = false;
  let outdated = false;

  function update() {
    if (pressed) return;
    const next = /** @type {HTMLElement} */ (element.cloneNode());
    fill(next, draw());
    if (!outdated && lookOf(next) === lookOf(element)) return;
    outdated = false;
    const active = element.contains(document.activeElement) ? document.activeElement : null;
    fill(element, [...next.childNodes]);
    if (!active) return;
    const heir = [...element.querySelectorAll(CONTROLS)].find((c) => keyOf(c) === keyOf(active));
    /** @type {HTMLElement} */ (heir ?? element).focus({ preventScroll: true });
    if (heir instanceof HTMLInputElement && active instanceof HTMLInputElement) carry(active, heir);
  }

  element.addEventListener("pointerdown", ({ target, button }) => {
    if (button !== 0 || target instanceof HTMLSelectElement) return; // A menu swallows the release.
    pressed = true;
    const over = new AbortController();
    const release = () => {
      over.abort();
      pressed = false;
      setTimeout(update);
    };
    addEventListener("pointerup", release, { signal: over.signal });
    addEventListener("pointercancel", release, { signal: over.signal });
  });

  /** Redraws even what looks the same, for listeners that hold on to what they were made from. */
  function renew() {
    outdated = true;
    update();
  }
  return { element, update, renew };
}

/** @param {HTMLInputElement} from @param {HTMLInputElement} to */
function carry(from, to) {
  if (from.dataset.typing) {
    to.value = from.value;
    to.dataset.typing = "true";
  }
  if (to.type === "text") to.setSelectionRange(from.selectionStart, from.selectionEnd);
}
