// The HTML that puts the panel, as it is now set, on another site.
import { fill, h } from "../dom.js";
import { codeBlock, copyButton, disclosure } from "../widgets.js";

/** @param {Record<string, unknown>} values the panel's settings: a study's name, and numbers */
export function embedCode(values) {
  const site = new URL(".", location.href);
  const pairs = () => Object.entries(values).map(([name, value]) => [name, String(value)]);
  const element = () =>
    `<script type="module" src="${site}rfspeccheck.js"></script>\n` +
    `<rf-spec-check ${pairs()
      .map(([name, value]) => `${name}="${value}"`)
      .join(" ")}></rf-spec-check>`;
  const frame = () =>
    `<iframe src="${site}embed.html?${String(new URLSearchParams(pairs())).replaceAll("&", "&amp;")}"\n` +
    `  title="RandomForestSpecCheck" width="100%" height="900" loading="lazy" frameborder="0"></iframe>`;

  const blocks = h("div", { class: "stack" });
  const refresh = () =>
    fill(blocks, codeBlock("With a script", element()), codeBlock("With an iframe", frame()));
  refresh();
  return {
    refresh,
    element: h(
      "section",
      { class: "section" },
      h("h2", null, "Put this panel on your own site"),
      h("p", null, "Two lines of HTML give the panel with the settings above."),
      h("div", null, copyButton("Copy embed code", element)),
      disclosure("Show the code", blocks),
    ),
  };
}
