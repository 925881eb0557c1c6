import proseTemplate from "../../../templates/catalogue/prose.html.hbs";

/** One of toolc's own sentences, with what it has in backticks as code. */
export function proseHtml(text: string): string {
  const parts = text.split(/`([^`]+)`/).map((part, index) => ({ part, code: index % 2 === 1 }));
  return proseTemplate({ parts }).trimEnd();
}
