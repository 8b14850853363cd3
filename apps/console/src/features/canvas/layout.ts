import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from '@dagrejs/dagre';
import type { Link, StepGraph } from './graph';

const STEP_SIZE = { width: 264, height: 62 };
const MARKER_HEIGHT = 26;
const LABEL_HEIGHT = 20;
const WIDEST_LABEL = 190;
/** How far a step's loop to itself stands out from its side. */
const SELF_LOOP = 28;

export interface Rect extends Point {
  width: number;
  height: number;
}

/** All that a layout depends on, so that typing in a description does not make a new one. */
export interface Shape {
  boxes: { key: string; width: number; height: number }[];
  links: (Pick<Link, 'from' | 'to' | 'loops'> & { spine: boolean; labelWidth: number })[];
}

export interface Layout {
  boxes: Map<string, Rect>;
  /** In the order of the links. */
  lines: { path: string; label: Rect }[];
  bounds: Rect;
}

const widthOf = (text: string): number => Math.min(WIDEST_LABEL, 16 * Math.ceil(text.length / 2.5) + 16);

export function shapeOf({ boxes, links }: StepGraph): Shape {
  return {
    boxes: boxes.map((box) => ({
      key: box.key,
      ...(box.type === 'step' ? STEP_SIZE : { width: widthOf(box.text) + 28, height: MARKER_HEIGHT }),
    })),
    links: links.map(({ from, to, loops, role, label }) => ({
      from,
      to,
      loops,
      spine: role === 'next' || role === 'order',
      labelWidth: label ? widthOf(label) : 0,
    })),
  };
}

/** Through the points, leaving and arriving vertically. */
function curve(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const before = points[index - 1];
      if (!before) return `M${x},${y}`;
      const middle = (before.y + y) / 2;
      return `C${before.x},${middle} ${x},${middle} ${x},${y}`;
    })
    .join(' ');
}

const centreOf = (box: Rect): number => box.x + box.width / 2;

/** Where a line that heads for `x` meets a box's top or bottom. */
function port(box: Rect, x: number, y: number): Point {
  const centre = centreOf(box);
  const reach = Math.max(0, box.width / 2 - 36);
  return { x: centre + Math.max(-reach, Math.min(reach, (x - centre) / 2)), y };
}

function selfLoop(box: Rect, labelWidth: number, nth: number): Layout['lines'][number] {
  const [x, y] = [box.x + box.width, box.y + box.height / 2];
  return {
    path: `M${x},${y + 16} C${x + SELF_LOOP * 1.3},${y + 24} ${x + SELF_LOOP * 1.3},${y - 24} ${x},${y - 16}`,
    label: {
      x: x + SELF_LOOP + 4,
      y: y - LABEL_HEIGHT / 2 + nth * LABEL_HEIGHT,
      width: labelWidth,
      height: LABEL_HEIGHT,
    },
  };
}

type Arranged = Graph<GraphLabel, NodeLabel, EdgeLabel>;

function arrange({ boxes, links }: Shape): Arranged {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ ranksep: 36, nodesep: 32, edgesep: 24 });
  const beside = new Map<string, number>();
  for (const { from, to, labelWidth } of links) {
    if (from === to) beside.set(from, Math.max(beside.get(from) ?? 0, SELF_LOOP + labelWidth));
  }
  for (const { key, width, height } of boxes) {
    graph.setNode(key, { width: width + 2 * (beside.get(key) ?? 0), height });
  }
  links.forEach(({ from, to, loops, spine, labelWidth }, index) => {
    if (from === to) return;
    const label = { width: labelWidth, height: labelWidth && LABEL_HEIGHT, labelpos: 'c' } as const;
    // A loop is laid out backwards, so that the steps always read down the page in their order.
    graph.setEdge(loops ? to : from, loops ? from : to, { ...label, weight: spine ? 8 : 1 }, String(index));
  });
  layout(graph);
  return graph;
}

/** Dagre lets the steps zigzag. This slides each of its rows sideways, so that they stand in one column at x = 0. */
function straightener(graph: Arranged, { links }: Shape): (point: Partial<Point>) => Point {
  const column = links.flatMap(({ from, to, spine }, index) =>
    spine
      ? [graph.node(from), ...(graph.edge(from, to, String(index)).points ?? []).slice(1, -1), graph.node(to)]
      : [],
  );
  const offsets = new Map(column.map(({ x = 0, y = 0 }) => [Math.round(y), x]));
  return ({ x = 0, y = 0 }) => ({ x: x - (offsets.get(Math.round(y)) ?? column.at(-1)?.x ?? x), y });
}

function boundsOf(rects: Rect[]): Rect {
  const left = rects.reduce((least, { x }) => Math.min(least, x), 0);
  const right = rects.reduce((most, { x, width }) => Math.max(most, x + width), 0);
  const bottom = rects.reduce((most, { y, height }) => Math.max(most, y + height), 0);
  return { x: left, y: 0, width: right - left, height: bottom };
}

export function layOut(shape: Shape): Layout {
  const { boxes, links } = shape;
  const graph = arrange(shape);
  const straighten = straightener(graph, shape);
  const rects = new Map(
    boxes.map(({ key, width, height }): [string, Rect] => {
      const { x, y } = straighten(graph.node(key));
      return [key, { x: x - width / 2, y: y - height / 2, width, height }];
    }),
  );
  const selfLoops = new Map<string, number>();
  const turns: Rect[] = [];
  const lines = links.map(({ from, to, loops, labelWidth }, index) => {
    const [upper, lower] = loops ? [to, from] : [from, to];
    const [top, bottom] = [rects.get(upper), rects.get(lower)] as [Rect, Rect];
    if (from === to) {
      const nth = selfLoops.get(from) ?? 0;
      selfLoops.set(from, nth + 1);
      return selfLoop(top, labelWidth, nth);
    }
    const edge = graph.edge(upper, lower, String(index));
    const { x, y } = straighten(edge);
    const points = (edge.points ?? []).slice(1, -1).map(straighten);
    // Rows of labels and of steps take turns.
    const bends = points.flatMap((point, row) => {
      // A line runs straight past a step, so that it cuts no corner of it.
      if (row % 2 === 1)
        return [-1, 1].map((side) => ({ ...point, y: point.y + (side * STEP_SIZE.height) / 2 }));
      const holdsLabel = labelWidth > 0 && Math.round(point.y) === Math.round(y);
      const betweenSteps = points.length === 1 && bottom.height === STEP_SIZE.height;
      return holdsLabel || betweenSteps || (row > 0 && row < points.length - 1) ? [point] : [];
    });
    turns.push(...bends.map((bend) => ({ ...bend, width: 0, height: 0 })));
    const down = [
      port(top, bends[0]?.x ?? centreOf(bottom), top.y + top.height),
      ...bends,
      port(bottom, bends.at(-1)?.x ?? centreOf(top), bottom.y),
    ];
    return {
      path: curve(loops ? down.toReversed() : down),
      label: { x: x - labelWidth / 2, y: y - LABEL_HEIGHT / 2, width: labelWidth, height: LABEL_HEIGHT },
    };
  });
  const labels = lines.map(({ label }) => label).filter(({ width }) => width > 0);
  return { boxes: rects, lines, bounds: boundsOf([...rects.values(), ...labels, ...turns]) };
}
