import drawingTemplate from "../../../templates/catalogue/drawing.html.hbs";
import { type Diagram, diagramOf, LOOKS } from "./arrows.js";
import { type Edge, toolsByName } from "./data.js";
import { byId, fill } from "./dom.js";
import { type Layout, layOut } from "./layout.js";
import { stack } from "./stack.js";
import { CLASSES, linkTo, wordsOf } from "./wording.js";

/** In pixels, for the monospaced labels of graph.css. */
const LABEL = { padding: 32, character: 7.25, line: 14, baseline: 4 };
const JUNCTION = { width: 30, height: 22 };
const TOOL_HEIGHT = 40;
const COLUMN_GAP = { roomy: 84, tight: 48 };
/** In characters. */
const LINE = { unbroken: 15, longest: 32 };
/** Columns that would have to shrink further are stacked instead. */
const SMALLEST_SCALE = 0.85;
/** How much of the width a stacked box may take. The rest is for the arrows. */
const BOX_SHARE = 0.66;

/** A page holds at most one drawing. */
let drawn: (Diagram & { centre?: string; room?: number }) | undefined;

export function drawnDiagram(): Diagram {
  return drawn as Diagram;
}

/** The place for a picture of these links, which `fitDrawing` fills. The caller keeps their number small. */
export function drawingHtml(edges: readonly Edge[], centre?: string): string {
  drawn = { ...diagramOf(edges), centre };
  return '<figure id="drawing"></figure>';
}

/** Draws the page's picture to the width that it has, unless that is done. */
export function fitDrawing(): void {
  const room = byId("drawing")?.clientWidth;
  if (!drawn || !room || room === drawn.room) return;
  drawn.room = room;
  const { nodes, arrows, centre } = drawn;
  const longest = Math.min(LINE.longest, Math.floor((room * BOX_SHARE - LABEL.padding) / LABEL.character));
  const labels = nodes.map(({ tool }) => (tool ? linesOf(tool, longest) : undefined));
  const { width, height, boxes, paths } = arrange(drawn, labels, room);
  const html = drawingTemplate({
    width,
    height,
    looks: Object.entries(LOOKS).map(([look, about]) => ({
      look,
      ...about,
      used: arrows.some((arrow) => arrow.look === look),
    })),
    hasJunction: nodes.some(({ tool }) => !tool),
    arrows: arrows.map((arrow, index) => ({ ...arrow, path: paths[index], headed: nodes[arrow.end]?.tool })),
    // Tab takes them in the order in which they are read.
    nodes: boxes
      .map((box, index) => {
        const [tool, lines, middle] = [nodes[index]?.tool, labels[index], box.height / 2];
        if (!tool || !lines) return { ...box, index, middle };
        const kind = toolsByName.get(tool)?.policy.idempotency.class ?? "read_only";
        const first = middle + LABEL.baseline - ((lines.length - 1) * LABEL.line) / 2;
        return {
          ...box,
          ...linkTo(tool, "links"),
          index,
          tool,
          middle,
          lines: lines.map((text, line) => ({ text, y: first + line * LABEL.line })),
          class: kind,
          className: CLASSES[kind],
          centre: tool === centre,
        };
      })
      .sort((a, b) => a.x - b.x || a.y - b.y),
  });
  fill("drawing", html);
}

/** From left to right where that fits, and otherwise from top to bottom. */
function arrange({ nodes, arrows }: Diagram, labels: (string[] | undefined)[], room: number): Layout {
  const sizes = labels.map((lines) => {
    if (!lines) return { ...JUNCTION, narrow: true };
    const characters = Math.max(...lines.map(({ length }) => length));
    return { width: Math.ceil(characters * LABEL.character + LABEL.padding), height: TOOL_HEIGHT };
  });
  const connections = arrows.map(({ look, start, end }) => ({ start, end, flows: look !== "notFor" }));
  const roomy = layOut(sizes, connections, COLUMN_GAP.roomy);
  if (roomy.width <= room) return roomy;
  const columns = layOut(sizes, connections, COLUMN_GAP.tight);
  if (columns.width * SMALLEST_SCALE <= room) return columns;
  const tools = columns.boxes
    .flatMap(({ x, y }, index) => (nodes[index]?.tool ? { x, y, index } : []))
    .sort((a, b) => a.x - b.x || a.y - b.y);
  // A junction stands just above the tool that it leads to.
  const order = tools.flatMap(({ index }) => [
    ...arrows.filter(({ start, end }) => end === index && !nodes[start]?.tool).map(({ start }) => start),
    index,
  ]);
  return stack(sizes, connections, order, room);
}

/** A long name takes two lines, broken between words if they allow it. What is still too long loses its middle. */
function linesOf(name: string, longest: number): string[] {
  if (name.length <= LINE.unbroken) return [name];
  if (name.length > 2 * longest) return [`${name.slice(0, longest - 1)}…`, name.slice(-longest)];
  const longerAt = (cut: number): number => Math.max(cut, name.length - cut);
  const cuts = wordsOf(name).map((_, index, words) => words.slice(0, index).join("").length);
  const [cut = Math.ceil(name.length / 2)] = cuts
    .filter((cut) => longerAt(cut) <= longest)
    .sort((a, b) => longerAt(a) - longerAt(b));
  return [name.slice(0, cut), name.slice(cut)].filter(Boolean);
}
