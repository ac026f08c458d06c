// <rf-spec-check>: the live panel, or the check of a data set, inside someone else's page.
import { sharedEngine } from "./engine/engine.js";
import { EngineError } from "./engine/errors.js";
import { addStyles, fill, h } from "./ui/dom.js";
import { CHECK_ATTRIBUTES, MODEL_ATTRIBUTES, STUDY_ATTRIBUTES } from "./ui/live/attributes.js";
import styles from "./ui/styles/element.css";
import { errorNotice } from "./ui/widgets.js";

const REBUILDING = [...STUDY_ATTRIBUTES, ...MODEL_ATTRIBUTES, ...CHECK_ATTRIBUTES, "compact"];
export const ATTRIBUTES = [...REBUILDING, "theme"];

// The class is made on demand, so that a server-side renderer can import this module.
const elementClass = () =>
  class extends HTMLElement {
    static observedAttributes = REBUILDING;

    #box = h("div", { class: "rf" });
    #life = new AbortController();

    constructor() {
      super();
      const root = this.attachShadow({ mode: "open" });
      addStyles(styles, root);
      root.append(this.#box);
    }

    connectedCallback() {
      this.#restart();
    }

    attributeChangedCallback(/** @type {string[]} */ ...[, before, after]) {
      if (this.isConnected && before !== after) this.#restart();
    }

    disconnectedCallback() {
      this.#life.abort();
    }

    /** Builds the panel as the attributes will stand at the end of this task. */
    async #restart() {
      this.#life.abort();
      const { signal } = (this.#life = new AbortController());
      fill(this.#box, h("p", { class: "hint" }, "Loading RandomForestSpecCheck"));
      /** @param {string} type @param {unknown} detail */
      const emit = (type, detail) =>
        this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
      try {
        const { createPanel } = await import("./ui/live/panel.js").catch(() => {
          throw new EngineError("Could not download the panel. Retry, or else reload the page.");
        });
        if (signal.aborted) return;
        const panel = createPanel((name) => this.getAttribute(name), {
          engine: sharedEngine,
          signal,
          emit,
        });
        const credit =
          "RandomForestSpecCheck, a method by Katherine Delno. Computed in your browser.";
        fill(this.#box, panel.element, h("p", { class: "credit hint" }, credit));
        whenInView(this, signal, panel.start);
      } catch (error) {
        if (signal.aborted) return;
        fill(
          this.#box,
          errorNotice(error, () => this.#restart()),
        );
        emit("rf-error", error);
      }
    }
  };

/** @param {Element} element @param {AbortSignal} signal @param {() => void} start */
function whenInView(element, signal, start) {
  const observer = new IntersectionObserver((entries) => {
    if (signal.aborted || !entries.some(({ isIntersecting }) => isIntersecting)) return;
    observer.disconnect();
    start();
  });
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
}

if (globalThis.customElements && !customElements.get("rf-spec-check")) {
  customElements.define("rf-spec-check", elementClass());
}
