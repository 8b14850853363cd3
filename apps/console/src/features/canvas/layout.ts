import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from '@dagrejs/dagre';
import { groupBy } from '@forge/domain';
import type { Lane, Link, StepGraph } from './graph';

const STEP_SIZE = { width: 264, height: 62 };
const MARKER_HEIGHT = 26;
const LABEL_HEIGHT = 20;
const WIDEST_LABEL = 190;
/** Around the lanes of a block, between them, and between their step and them. */
const FRAME = { padding: 16, gap: 24, entry: 52 };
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
  lanes: Lane[];
}

type Column = Omit<Shape, 'lanes'>;

export interface Layout {
  boxes: Map<string, Rect>;
  /** Around the lanes of each step that has any, by its key. */
  frames: Map<string, Rect>;
  /** In the order of the links. A path is drawn from `origin`. */
  lines: { path: string; origin?: Point; label: Rect }[];
  bounds: Rect;
}

const widthOf = (text: string): number => Math.min(WIDEST_LABEL, 16 * Math.ceil(text.length / 2.5) + 16);

export function shapeOf({ boxes, links, lanes }: StepGraph): Shape {
  return {
    lanes,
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

function arrange({ boxes, links }: Column): Arranged {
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
function straightener(graph: Arranged, { boxes, links }: Column): (point: Partial<Point>) => Point {
  const column = links.flatMap(({ from, to, spine }, index) =>
    spine
      ? [graph.node(from), ...(graph.edge(from, to, String(index)).points ?? []).slice(1, -1), graph.node(to)]
      : [],
  );
  const offsets = new Map(column.map(({ x = 0, y = 0 }) => [Math.round(y), x]));
  const usual = (column.at(-1) ?? graph.node(boxes[0]?.key ?? '')).x ?? 0;
  return ({ x = 0, y = 0 }) => ({ x: x - (offsets.get(Math.round(y)) ?? usual), y });
}

function boundsOf(rects: Rect[]): Rect {
  const left = rects.reduce((least, { x }) => Math.min(least, x), 0);
  const right = rects.reduce((most, { x, width }) => Math.max(most, x + width), 0);
  const bottom = rects.reduce((most, { y, height }) => Math.max(most, y + height), 0);
  return { x: left, y: 0, width: right - left, height: bottom };
}

function layOutColumn(shape: Column): Omit<Layout, 'frames'> {
  const { boxes, links } = shape;
  const graph = arrange(shape);
  const straighten = straightener(graph, shape);
  const rects = new Map(
    boxes.map(({ key, width, height }): [string, Rect] => {
      const { x, y } = straighten(graph.node(key));
      return [key, { x: x - width / 2, y: y - height / 2, width, height }];
    }),
  );
  const rows = groupBy([...rects.values()], ({ y, height }) => Math.round(y + height / 2));
  const heightAt = ({ y }: Point): number =>
    Math.max(STEP_SIZE.height, ...(rows.get(Math.round(y)) ?? []).map(({ height }) => height));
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
        return [-1, 1].map((side) => ({ ...point, y: point.y + (side * heightAt(point)) / 2 }));
      const holdsLabel = labelWidth > 0 && Math.round(point.y) === Math.round(y);
      const betweenSteps = points.length === 1 && bottom.height >= STEP_SIZE.height;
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

const moved = (rect: Rect, by: Point): Rect => ({ ...rect, x: rect.x + by.x, y: rect.y + by.y });

/** From the bottom of a step to the top of the first box of one of its lanes, with the label just above that. */
function entryLine(holder: Rect, first: Rect, labelWidth: number): Layout['lines'][number] {
  const x = centreOf(first);
  const y = first.y - LABEL_HEIGHT - 6;
  return {
    path: curve([port(holder, x, holder.y + holder.height), { x, y }, { x, y: first.y }]),
    label: { x: x - labelWidth / 2, y: y - 2, width: labelWidth, height: LABEL_HEIGHT },
  };
}

/** Each lane is a column by itself. To the column around it, a step with its lanes side by side is one large box. */
export function layOut({ boxes, links, lanes }: Shape): Layout {
  const lanesOf = groupBy(lanes, ({ holder }) => holder);
  const inLanes = new Set(lanes.flatMap(({ keys }) => keys));
  const numbered = links.map((link, index) => ({ ...link, index }));
  const layout: Omit<Layout, 'bounds'> = { boxes: new Map(), frames: new Map(), lines: [] };

  /** Returns its extent, and a function that puts it in its place. */
  function measure(keys: ReadonlySet<string>): { bounds: Rect; place: (origin: Point) => void } {
    const own = boxes.filter(({ key }) => keys.has(key));
    const inner = new Map(
      own.map(({ key }) => [key, (lanesOf.get(key) ?? []).map((lane) => measure(new Set(lane.keys)))]),
    );
    const widthIn = (key: string): number =>
      (inner.get(key) ?? []).reduce((sum, { bounds }) => sum + bounds.width + FRAME.gap, -FRAME.gap);
    const sized = own.map((box) => {
      const heights = (inner.get(box.key) ?? []).map(({ bounds }) => bounds.height);
      if (heights.length === 0) return box;
      const width = Math.max(box.width, widthIn(box.key)) + 2 * FRAME.padding;
      return { ...box, width, height: box.height + FRAME.entry + Math.max(...heights) + FRAME.padding };
    });
    const between = numbered.filter(({ from, to }) => keys.has(from) && keys.has(to));
    const column = layOutColumn({ boxes: sized, links: between });

    function place(origin: Point): void {
      between.forEach(({ index }, at) => {
        const line = column.lines[at];
        if (line) layout.lines[index] = { ...line, origin, label: moved(line.label, origin) };
      });
      for (const { key, width, height } of own) {
        const whole = moved(column.boxes.get(key) as Rect, origin);
        layout.boxes.set(key, { x: centreOf(whole) - width / 2, y: whole.y, width, height });
        if (!lanesOf.has(key)) continue;
        layout.frames.set(key, { ...whole, y: whole.y + height / 2, height: whole.height - height / 2 });
        let left = centreOf(whole) - widthIn(key) / 2;
        for (const lane of inner.get(key) ?? []) {
          lane.place({ x: left - lane.bounds.x, y: whole.y + height + FRAME.entry });
          left += lane.bounds.width + FRAME.gap;
        }
      }
    }
    return { bounds: column.bounds, place };
  }

  const { bounds, place } = measure(new Set(boxes.map(({ key }) => key).filter((key) => !inLanes.has(key))));
  place({ x: 0, y: 0 });
  for (const { from, to, labelWidth, index } of numbered)
    layout.lines[index] ??= entryLine(
      layout.boxes.get(from) as Rect,
      layout.boxes.get(to) as Rect,
      labelWidth,
    );
  return { ...layout, bounds };
}
