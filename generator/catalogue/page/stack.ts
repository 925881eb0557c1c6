import { type Box, type Connection, heightFor, LANE, type Layout, offsetAt, type Size } from "./layout.js";

const MARGIN = 8;
const ROW_GAP = 12;
/** Between the boxes and the nearest lane: room for an arrow's head. */
const STUB = 18;
const WIDEST_LANE = 2 * LANE;
const CORNER = 7;

/** Boxes one below the other, in `order`, with their connections in lanes to the left. Never wider than `room`. */
export function stack(
  sizes: readonly Size[],
  connections: readonly Connection[],
  order: readonly number[],
  room: number,
): Layout {
  const spans = connections.map(({ start, end }) => [order.indexOf(start), order.indexOf(end)] as const);
  const lanes = lanesOf(spans);
  const laneCount = Math.max(...lanes) + 1;
  const boxWidth = Math.max(...sizes.map(({ width }) => width));
  const gap = Math.min(WIDEST_LANE, (room - boxWidth - STUB - 2 * MARGIN) / laneCount);
  const left = Math.floor(MARGIN + gap * laneCount + STUB);

  const boxes: Box[] = [];
  const ends = connections.map((): number[] => []);
  let y = MARGIN;
  for (const [row, index] of order.entries()) {
    // Arrows from above come first and those from below last, the nearest lanes outermost, so that they do not cross.
    const met = spans
      .flatMap((span, connection) => {
        const side = span.indexOf(row);
        if (side < 0) return [];
        const lane = lanes[connection] as number;
        return { connection, side, rank: (span[1 - side] as number) < row ? lane : 2 * laneCount - lane };
      })
      .sort((a, b) => a.rank - b.rank);
    const size = sizes[index] as Size;
    const height = heightFor(size, met.length);
    boxes[index] = { x: left, y, width: size.narrow ? size.width : boxWidth, height };
    for (const [place, { connection, side }] of met.entries())
      (ends[connection] as number[])[side] = y + height / 2 + offsetAt(height, place, met.length);
    y += height + ROW_GAP;
  }

  const paths = (ends as [number, number][]).map(([from, to], index) => {
    const x = left - STUB - gap * (lanes[index] as number);
    const turn = Math.sign(to - from) * CORNER;
    return `M${left},${from} H${x + CORNER} Q${x},${from} ${x},${from + turn} V${to - turn} Q${x},${to} ${x + CORNER},${to} H${left}`;
  });
  return { width: left + boxWidth + MARGIN, height: y - ROW_GAP + MARGIN, boxes, paths };
}

/** For each span of rows, the nearest lane that is free all along it. The shortest choose first. */
function lanesOf(spans: readonly (readonly [number, number])[]): number[] {
  const sorted = spans
    .map((span, index) => ({ index, top: Math.min(...span), bottom: Math.max(...span), lane: -1 }))
    .sort((a, b) => a.bottom - a.top - (b.bottom - b.top));
  const lanes: number[] = [];
  for (const span of sorted) {
    const beside = sorted.filter(({ top, bottom }) => top < span.bottom && span.top < bottom);
    const taken = new Set(beside.map(({ lane }) => lane));
    while (taken.has(span.lane)) span.lane++;
    lanes[span.index] = span.lane;
  }
  return lanes;
}
