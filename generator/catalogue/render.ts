import { createHash } from "node:crypto";
import { script, styles } from "virtual:catalogue-page";
import page from "../../templates/catalogue/page.html.hbs";
import type { Catalogue } from "./model.js";

/** The page, whole. Its policy lets only its own script and styles run, and nothing be fetched. */
export function renderPage(catalogue: Catalogue): string {
  const policy = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(styles)}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  // With no `<` in it, no text can end the element that holds it, or open a comment there.
  const data = JSON.stringify(catalogue).replaceAll("<", "\\u003c");
  const { title, comparison, evaluation } = catalogue;
  return page({ title, comparison, evaluation, policy, styles, script, data });
}

function hashSource(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
