import type { Edge } from "./data.js";

/** Tools that links join, directly or through others. */
export interface Group {
  /** The most linked first. */
  tools: { name: string; neighbours: number }[];
  edges: Edge[];
}

/** The largest first. A tool that only mentions itself is in none. */
export function groupsOf(all: readonly Edge[]): Group[] {
  const edges = all.filter(({ from, to }) => from !== to);
  const neighbours = new Map<string, Set<string>>();
  for (const { from, to } of edges) {
    neighbours.set(from, (neighbours.get(from) ?? new Set<string>()).add(to));
    neighbours.set(to, (neighbours.get(to) ?? new Set<string>()).add(from));
  }
  const groups = new Map<string, Group>();
  for (const start of neighbours.keys()) {
    if (groups.has(start)) continue;
    const group: Group = { tools: [], edges: [] };
    const reached = new Set([start]);
    for (const name of reached) {
      const next = neighbours.get(name) as Set<string>;
      groups.set(name, group);
      group.tools.push({ name, neighbours: next.size });
      for (const other of next) reached.add(other);
    }
    group.tools.sort((a, b) => b.neighbours - a.neighbours);
  }
  for (const edge of edges) groups.get(edge.from)?.edges.push(edge);
  return [...new Set(groups.values())].sort((a, b) => b.tools.length - a.tools.length);
}

/** The links between a tool and at most `limit` others. Those that it mentions itself come first. */
export function neighbourhood(
  name: string,
  all: readonly Edge[],
  limit: number,
): { edges: Edge[]; shown: number; total: number } {
  const own = all.filter(({ from, to }) => from === name && to !== name);
  const mentions = all.filter(({ from, to }) => to === name && from !== name);
  const others = new Set([...own.map(({ to }) => to), ...mentions.map(({ from }) => from)]);
  const kept = new Set([...others].slice(0, limit));
  const edges = [...own, ...mentions].filter(({ from, to }) => kept.has(from) || kept.has(to));
  return { edges, shown: kept.size, total: others.size };
}
