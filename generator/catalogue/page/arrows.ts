import type { Link } from "../model.js";
import type { Edge } from "./data.js";

/** How each kind of link is drawn and named. Their lines and heads differ, as well as their colours. */
export const LOOKS = {
  needs: { label: "required", meaning: "must succeed before", head: "M0 .5 10 5 0 9.5z" },
  order: { label: "order only", meaning: "runs first in a shared turn", head: "M3 .5 9.5 5 3 9.5" },
  "x-from": { label: "x-from", meaning: "gives a value to", head: "M0 5 5 1.5 10 5 5 8.5z" },
  notFor: { label: "notFor", meaning: "leaves a case to", head: "M1 1.5 9.5 5 1 8.5z" },
};
export type Look = keyof typeof LOOKS;

export function lookOf({ kind, required }: Link): Look {
  if (kind !== "dependsOn") return kind;
  return required ? "needs" : "order";
}

/** A tool or, without one, the junction where the arrows of an "either" meet. */
export interface Node {
  tool?: string;
}

/** It runs from a prerequisite or source to its user, and from a tool to its alternative. */
export interface Arrow {
  look: Look;
  /** Indexes of nodes. */
  start: number;
  end: number;
  bothWays: boolean;
  edges: Edge[];
}

export interface Diagram {
  nodes: Node[];
  arrows: Arrow[];
}

/** Links of one look between two tools share an arrow. */
export function diagramOf(edges: readonly Edge[]): Diagram {
  const nodes: Node[] = [];
  const indexes = new Map<string, number>();
  const indexOf = (key: string, node: Node = { tool: key }): number => {
    if (!indexes.has(key)) indexes.set(key, nodes.push(node) - 1);
    return indexes.get(key) as number;
  };
  const arrows = new Map<string, Arrow>();
  const join = (start: number, end: number, edge: Edge): void => {
    const look = lookOf(edge);
    const key = `${look} ${[start, end].sort()}`;
    const arrow = arrows.get(key) ?? { look, start, end, bothWays: false, edges: [] };
    arrow.bothWays ||= arrow.start !== start;
    arrow.edges.push(edge);
    arrows.set(key, arrow);
  };
  for (const edge of edges) {
    const [from, to] = [indexOf(edge.from), indexOf(edge.to)];
    if (edge.kind === "notFor") join(from, to, edge);
    else if (!edge.either) join(to, from, edge);
    else {
      const junction = indexOf(JSON.stringify([edge.kind, edge.from, edge.either.toSorted()]), {});
      join(to, junction, edge);
      join(junction, from, edge);
    }
  }
  return { nodes, arrows: [...arrows.values()] };
}
