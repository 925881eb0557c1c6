import { Graph, layout } from "@dagrejs/dagre";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** The least that a box needs. It grows taller for its arrows and, unless it is narrow, as wide as its column. */
export interface Size {
  width: number;
  height: number;
  narrow?: boolean;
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

/** Between connections that run side by side. */
export const LANE = 11;
const SPACING = { nodesep: 18, edgesep: 22, marginx: 10, marginy: 12 };

/** The height at which this many arrows can meet one side of a box. */
export function heightFor({ height }: Size, arrows: number): number {
  return Math.max(height, (arrows + 1) * LANE);
}

/** How far from the middle of a box's side one of several arrows meets it. */
export function offsetAt(height: number, index: number, count: number): number {
  return (index - (count - 1) / 2) * Math.min(LANE, (height - LANE) / count);
}

/** Boxes in columns that are `gap` apart, with curves that pass between them. */
export function layOut(sizes: readonly Size[], connections: readonly Connection[], gap: number): Layout {
  const graph = new Graph();
  graph.setGraph({ rankdir: "LR", ranksep: gap, ...SPACING });
  for (const [index, size] of sizes.entries()) {
    const at = (side: "start" | "end"): number => connections.filter((one) => one[side] === index).length;
    graph.setNode(`${index}`, {
      width: size.width,
      height: heightFor(size, Math.max(at("start"), at("end"))),
    });
  }
  // All connections between two boxes share one route.
  const routeOf = ({ start, end }: Connection): { points: { x: number; y: number }[] } | undefined =>
    graph.edge(`${start}`, `${end}`) ?? graph.edge(`${end}`, `${start}`);
  for (const connection of connections.toSorted((a, b) => Number(b.flows) - Number(a.flows))) {
    const { start, end, flows } = connection;
    if (!routeOf(connection)) graph.setEdge(`${start}`, `${end}`, { weight: flows ? 2 : 1 });
  }
  layout(graph);

  const centres: Box[] = sizes.map((_, index) => graph.node(`${index}`));
  const columns = new Map<number, number>();
  for (const { x, width } of centres) columns.set(x, Math.max(width, columns.get(x) ?? 0));
  const boxes = centres.map(({ x, y, width: own, height }, index) => {
    const width = sizes[index]?.narrow ? own : (columns.get(x) as number);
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
  spreadEnds(routes, connections, boxes);
  for (const [index, route] of routes.entries()) reachBoxes(route, connections[index] as Connection, boxes);
  const { width, height } = graph.graph();
  return { width, height, boxes, paths: routes.map(curveThrough) };
}

/** Moves apart the ends that meet at one side of a box, in the order in which they lead away. */
function spreadEnds(routes: Point[][], connections: readonly Connection[], boxes: Box[]): void {
  const sides = new Map<string, { end: Point; towards: number; box: Box }[]>();
  for (const [index, route] of routes.entries()) {
    for (const [[end, next], box] of endsOf(route, connections[index] as Connection, boxes))
      sides.set(`${end}`, [...(sides.get(`${end}`) ?? []), { end, towards: next[1], box }]);
  }
  for (const ends of sides.values()) {
    for (const [index, { end, box }] of ends.sort((a, b) => a.towards - b.towards).entries())
      end[1] += offsetAt(box.height, index, ends.length);
  }
}

/** Carries a route on, level, from the side of a column to a box that is narrower. */
function reachBoxes(route: Point[], connection: Connection, boxes: Box[]): void {
  const [first, last] = endsOf(route, connection, boxes).map(
    ([[[x, y]], box]): Point => [x <= box.x ? box.x : box.x + box.width, y],
  ) as [Point, Point];
  if (first[0] !== route[0]?.[0]) route.unshift(first);
  if (last[0] !== route.at(-1)?.[0]) route.push(last);
}

/** Each end of a route: its two outermost points, and the box that it meets. */
function endsOf(route: Point[], { start, end }: Connection, boxes: Box[]): [[Point, Point], Box][] {
  return [
    [route, boxes[start]],
    [route.toReversed(), boxes[end]],
  ] as [[Point, Point], Box][];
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
