// Builds DOM nodes. Strings only ever become text nodes, so users' text cannot become markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | readonly (Leaf | readonly Leaf[])[]} Child */

/**
 * `h("button", {class: "primary", onclick: run}, "Run")`. A function under `onNAME` is a listener,
 * `value` and `checked` are properties, and the rest are attributes, left out when false or nullish.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown> | null} [props]
 * @param {Child[]} children
 */
export function h(tag, props, ...children) {
  const element = document.createElement(tag);
  fill(element, ...children);
  const { value, checked, ...rest } = props ?? {};
  for (const [name, setting] of Object.entries(rest)) {
    if (typeof setting === "function") {
      element.addEventListener(name.slice(2), /** @type {EventListener} */ (setting));
    } else if (setting != null && (setting !== false || name.startsWith("aria-"))) {
      element.setAttribute(name, String(setting));
    }
  }
  // Last, because a value is fitted to the options, or to the min and max, that are there already.
  if (value != null) Object.assign(element, { value });
  if (checked != null) Object.assign(element, { checked });
  return element;
}

/** Replaces an element's children, skipping false and nullish ones. @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  const shown = children.flat(2).filter((child) => child != null && child !== false);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
}

/** @type {Map<string, CSSStyleSheet>} */
const sheets = new Map();

/**
 * Applies an imported .css file. A constructed sheet needs no 'unsafe-inline' in a site's policy.
 * @param {string} css @param {Document | ShadowRoot} [root]
 */
export function addStyles(css, root = document) {
  let sheet = sheets.get(css);
  if (!sheet) {
    sheets.set(css, (sheet = new CSSStyleSheet()));
    sheet.replaceSync(css);
  }
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
}

/** Hands a file to the browser's downloads. @param {string} name @param {BlobPart} content */
export function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

let idCount = 0;
export const uniqueId = () => `rf-${++idCount}`;
