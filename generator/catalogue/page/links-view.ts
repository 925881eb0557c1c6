import linksTemplate from "../../../templates/catalogue/links.html.hbs";
import { LOOKS, lookOf } from "./arrows.js";
import { type Edge, toolsByName } from "./data.js";
import { linkTo } from "./wording.js";

/** The links of an "either" share one sentence, which is given once. */
export function distinct(edges: readonly Edge[]): Edge[] {
  return [...new Map(edges.map((edge) => [edge.detail, edge])).values()];
}

/** Links in words, beside their looks. The tools that they join lead to their pages, except for `own`. */
export function linksHtml(edges: readonly Edge[], own?: string): string {
  const links = distinct(edges).map((edge) => {
    const ends = new Set([edge.from, ...(edge.either ?? [edge.to])]);
    // A name may hold a dot, but does not end in the sentence's full stop.
    const parts = edge.detail.split(/([\w-]+(?:\.[\w-]+)*)/).map((text) => {
      const isTool = toolsByName.has(text) && ends.delete(text);
      return { text, isTool, href: isTool && text !== own && linkTo(text, "links").href };
    });
    return { look: lookOf(edge), label: LOOKS[lookOf(edge)].label, parts };
  });
  return linksTemplate({ links });
}
