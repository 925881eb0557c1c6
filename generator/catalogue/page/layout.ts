import { Graph, layout } from "@dagrejs/dagre";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Between two different boxes, by their index. */
export interface Connection {
  start: number;
  end: number;
  /** Whether its start belongs to the left of its end. Other connections give way to these. */
  flows: boolean;
}

export interface Layout {
  width: number;
  height: number;
  boxes: Box[];
  /** For each connection, an SVG path from its start to its end. */
  paths: string[];
}

type Point = [x: number, y: number];

const BOX_HEIGHT = 40;
/** Between connections that run side by side. */
const LANE = 8;
const SPACING = { nodesep: 16, edgesep: 20, ranksep: 76, marginx: 8, marginy: 12 };

/** Boxes of at least these widths, in columns, with curves that pass between them. */
export function layOut(widths: readonly number[], connections: readonly Connection[]): Layout {
  const graph = new Graph();
  graph.setGraph({ rankdir: "LR", ...SPACING });
  for (const [index, width] of widths.entries()) graph.setNode(`${index}`, { width, height: BOX_HEIGHT });
  // All connections between two boxes share one route.
  const routeOf = ({ start, end }: Connection): { points: { x: number; y: number }[] } | undefined =>
    graph.edge(`${start}`, `${end}`) ?? graph.edge(`${end}`, `${start}`);
  for (const connection of connections.toSorted((a, b) => Number(b.flows) - Number(a.flows))) {
    const { start, end, flows } = connection;
    if (!routeOf(connection)) graph.setEdge(`${start}`, `${end}`, { weight: flows ? 2 : 1 });
  }
  layout(graph);

  const centres: Box[] = widths.map((_, index) => graph.node(`${index}`));
  const columns = new Map<number, number>();
  for (const { x, width } of centres) columns.set(x, Math.max(width, columns.get(x) ?? 0));
  const boxes = centres.map(({ x, y, height }) => {
    const width = columns.get(x) as number;
    return { x: x - width / 2, y: y - height / 2, width, height };
  });

  const routes = connections.map((connection): Point[] => {
    const [start, end] = [centres[connection.start], centres[connection.end]] as [Box, Box];
    const route = routeOf(connection);
    const sharing = connections.filter((other) => routeOf(other) === route);
    const shift = (sharing.indexOf(connection) - (sharing.length - 1) / 2) * LANE;
    const way = Math.sign(end.x - start.x);
    const side = (x: number, towards: number): number => x + (towards * (columns.get(x) as number)) / 2;
    const crossings = (route?.points ?? [])
      .filter(({ x }) => columns.has(x) && x !== start.x && x !== end.x)
      .sort((a, b) => way * (a.x - b.x))
      .flatMap(({ x, y }) => [-way, way].map((towards): Point => [side(x, towards), y + shift]));
    return [[side(start.x, way), start.y], ...crossings, [side(end.x, -way), end.y]];
  });
  spreadEnds(routes);
  const { width, height } = graph.graph();
  return { width, height, boxes, paths: routes.map(curveThrough) };
}

/** Moves apart the ends that meet at one side of a box, in the order in which they lead away. */
function spreadEnds(routes: Point[][]): void {
  const sides = new Map<string, { end: Point; towards: number }[]>();
  for (const route of routes) {
    for (const [end, next] of [route, route.toReversed()] as [Point, Point][])
      sides.set(`${end}`, [...(sides.get(`${end}`) ?? []), { end, towards: next[1] }]);
  }
  for (const ends of sides.values()) {
    const gap = Math.min(LANE, (BOX_HEIGHT - LANE) / ends.length);
    for (const [index, { end }] of ends.sort((a, b) => a.towards - b.towards).entries())
      end[1] += (index - (ends.length - 1) / 2) * gap;
  }
}

/** Level at each point, so that it meets boxes square on. */
function curveThrough(points: Point[]): string {
  const stretches = points.slice(1).map(([x, y], index) => {
    const [lastX, lastY] = points[index] as Point;
    const middle = (lastX + x) / 2;
    return `C${middle},${lastY} ${middle},${y} ${x},${y}`;
  });
  return `M${points[0]} ${stretches.join(" ")}`;
}
