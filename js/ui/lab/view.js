// The lab: the evidence for the check, in three parts that each load when first shown.
import { addStyles, fill, h } from "../dom.js";
import { exampleView } from "./example.js";
import { framinghamView } from "./framingham.js";
import styles from "./lab.css";
import { studiesView } from "./studies.js";

const PARTS = [
  { href: "#lab", label: "Simulations", view: studiesView },
  { href: "#lab?example", label: "Worked example", view: exampleView },
  { href: "#lab?framingham", label: "Framingham", view: framinghamView },
];
const LEDE = "Count how often a planted fault is found, or watch the check at work on real data.";

/** @type {import("../../page.js").Mount} */
export function mount(container, engine) {
  addStyles(styles);
  const parts = PARTS.map(({ href, label, view }) => ({
    view,
    link: h("a", { href }, label),
    body: h("section", { class: "stack loose", "aria-label": label }),
  }));

  function route() {
    if (location.hash.split("?")[0] !== "#lab") return;
    const current = parts.find(({ link }) => link.hash === location.hash) ?? parts[0];
    for (const { link, body } of parts) {
      link.ariaCurrent = link === current.link ? "page" : null;
      body.hidden = body !== current.body;
    }
    if (!current.body.hasChildNodes()) fill(current.body, current.view(engine));
  }

  const links = parts.map(({ link }) => link);
  container.className = "lab stack loose";
  fill(
    container,
    h(
      "div",
      { class: "stack" },
      h("h1", null, "How well does the check work?"),
      h("p", { class: "lede" }, LEDE),
      h("nav", { class: "row", "aria-label": "Parts of the lab" }, links),
    ),
    parts.map(({ body }) => body),
  );
  addEventListener("hashchange", route);
  route();
}
