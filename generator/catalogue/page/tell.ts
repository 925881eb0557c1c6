import toldTemplate from "../../../templates/catalogue/told.html.hbs";
import { byId } from "./dom.js";
import { drawnDiagram } from "./drawing.js";
import { distinct, linksHtml } from "./links-view.js";
import { readingLine } from "./place.js";
import { linkTo } from "./wording.js";

const MOST_LINKS = 8;
const GAP = 6;

let told: SVGElement | null = null;

/**
 * Says in words what a tool or an arrow of the drawing stands for, and dims the rest. Anything else ends that.
 * Returns whether it began to tell of something new.
 */
export function tell(target: Element): boolean {
  const part = target.closest<SVGElement>("[data-node], [data-arrow]");
  if (part === told || target.closest("#told")) return false;
  told = part;
  for (const lit of document.querySelectorAll(".lit")) lit.classList.remove("lit");
  byId("told")?.replaceChildren();
  if (!part) return false;

  const { nodes, arrows } = drawnDiagram();
  const node = Number(part.dataset.node);
  const own = arrows.filter(
    ({ start, end }, index) => start === node || end === node || `${index}` === part.dataset.arrow,
  );
  const edges = distinct(own.flatMap((arrow) => arrow.edges));
  const sentences = new Set(edges.map(({ detail }) => detail));
  const drawing = part.closest("svg") as SVGElement;
  drawing.classList.add("lit");
  // All the arrows of an "either" are lit together.
  for (const [index, arrow] of arrows.entries()) {
    if (!arrow.edges.some(({ detail }) => sentences.has(detail))) continue;
    const parts = `[data-arrow="${index}"], [data-node="${arrow.start}"], [data-node="${arrow.end}"]`;
    for (const lit of drawing.querySelectorAll(parts)) lit.classList.add("lit");
  }

  const tool = nodes[node]?.tool;
  byId("told").innerHTML = toldTemplate({
    links: linksHtml(edges.slice(0, MOST_LINKS), tool),
    more: Math.max(0, edges.length - MOST_LINKS),
    open: tool && linkTo(tool, "links"),
  });
  placeWords(part);
  return true;
}

/** Below the drawing if the window has room there, or else at the window's edge, and never over `part`. */
function placeWords(part: Element): void {
  const words = byId("told");
  const [figure, subject] = [byId("drawing").getBoundingClientRect(), part.getBoundingClientRect()];
  const [above, below] = [subject.top - readingLine() - GAP, innerHeight - subject.bottom - 2 * GAP];
  // A long arrow may leave no room on either side, and can then be partly covered.
  words.style.maxHeight = `${Math.max(above, below, innerHeight / 3)}px`;
  const height = words.offsetHeight;
  const top =
    height <= below || below >= above
      ? Math.min(figure.bottom + GAP, innerHeight - height - GAP)
      : readingLine();
  words.style.top = `${top - figure.top}px`;
}
