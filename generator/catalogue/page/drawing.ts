import drawingTemplate from "../../../templates/catalogue/drawing.html.hbs";
import { LINK_KINDS, type LinkKind } from "../model.js";
import { type Edge, toolsByName } from "./data.js";
import { layOut } from "./layout.js";
import { CLASSES, linkTo } from "./wording.js";

/** In pixels, for the monospaced labels of graph.css. */
const LABEL = { padding: 38, character: 7.25 };
const LONGEST_LABEL = 32;

/** One arrow. It runs from a prerequisite or source to its user, and from a tool to its alternative. */
interface Arrow {
  kind: LinkKind;
  start: string;
  end: string;
  bothWays: boolean;
  details: string[];
}

/** Links as an SVG picture, laid out from left to right. The caller keeps their number small. */
export function drawingHtml(edges: readonly Edge[], centre?: string): string {
  const arrows = arrowsOf(edges);
  const names = [...new Set(arrows.flatMap(({ start, end }) => [start, end]))];
  const connections = arrows.map(({ kind, start, end }) => ({
    start: names.indexOf(start),
    end: names.indexOf(end),
    flows: kind !== "notFor",
  }));
  const widths = names.map((name) => Math.ceil(labelOf(name).length * LABEL.character + LABEL.padding));
  const { width, height, boxes, paths } = layOut(widths, connections);
  return drawingTemplate({
    width,
    height,
    kinds: LINK_KINDS,
    arrows: arrows.map((arrow, index) => ({
      ...arrow,
      ...connections[index],
      title: arrow.details.join("\n"),
      path: paths[index],
    })),
    nodes: names.map((name, index) => {
      const kind = toolsByName.get(name)?.policy.idempotency.class ?? "read_only";
      const about = { label: labelOf(name), class: kind, className: CLASSES[kind], centre: name === centre };
      return { ...linkTo(name, "links"), ...boxes[index], ...about };
    }),
  });
}

/** Dims all but one tool's arrows and neighbours, or nothing if `target` is not in a drawn tool. */
export function highlight(target: Element): void {
  for (const lit of document.querySelectorAll(".lit")) lit.classList.remove("lit");
  const node = target.closest<SVGElement>("[data-node]");
  const drawing = node?.closest("svg");
  if (!node || !drawing) return;
  drawing.classList.add("lit");
  for (const arrow of drawing.querySelectorAll<SVGElement>(`[data-ends~="${node.dataset.node}"]`)) {
    arrow.classList.add("lit");
    for (const end of arrow.dataset.ends?.split(" ") ?? [])
      drawing.querySelector(`[data-node="${end}"]`)?.classList.add("lit");
  }
}

/** Links of one kind between two tools share an arrow. */
function arrowsOf(edges: readonly Edge[]): Arrow[] {
  const arrows = new Map<string, Arrow>();
  for (const { kind, from, to, detail } of edges) {
    const [start, end] = kind === "notFor" ? [from, to] : [to, from];
    const key = JSON.stringify([kind, ...[start, end].sort()]);
    const arrow = arrows.get(key) ?? { kind, start, end, bothWays: false, details: [] };
    arrow.bothWays ||= arrow.start !== start;
    arrow.details.push(`${from} ${kind} ${to}: ${detail}`);
    arrows.set(key, arrow);
  }
  return [...arrows.values()];
}

function labelOf(name: string): string {
  return name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name;
}
