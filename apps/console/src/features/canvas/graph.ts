import {
  groupBy,
  type JsonObject,
  kindOfUnchecked,
  listsIn,
  objectOf,
  type Path,
  placeSteps,
  type StepKind,
  stepKinds,
  stringOf,
} from '@forge/domain';

/** A longer jump ends at a marker that names its step: a line that long is no help, and is slow to lay out. */
const LONGEST_LINE = 10;

export interface StepBox {
  type: 'step';
  key: string;
  /** Empty in an unfinished step that has none yet. */
  id: string;
  number: number;
  kind: StepKind | undefined;
  /** Its description, else what it does. */
  summary: string;
  asks: boolean;
  fansOut: boolean;
  retries: boolean;
  remembers: boolean;
  undoes: boolean;
  /** Its `if`. */
  condition: string;
  /** Of a block or a parallel step: whether the steps in it are left out. */
  folded?: boolean;
}

export interface Marker {
  type: 'marker';
  key: string;
  role: 'start' | 'finally' | 'end' | 'stop' | 'fail' | 'jump' | 'missing';
  text: string;
}

export interface Link {
  from: string;
  to: string;
  /** `order` is not drawn. It keeps a step that nothing leads to in its place. `enter` leads into a lane. */
  role: 'next' | 'enter' | 'goto' | 'stop' | 'error' | 'reject' | 'timeout' | 'order';
  label: string;
  /** It leads to the same step or an earlier one. */
  loops: boolean;
}

/** The steps of a block, or of one branch, which are drawn in a column under the step that holds them. */
export interface Lane {
  /** The key of that step. */
  holder: string;
  /** Of its boxes, in order. */
  keys: string[];
}

export interface StepGraph {
  boxes: (StepBox | Marker)[];
  lanes: Lane[];
  links: Link[];
}

function conditionOf(source: JsonObject): string {
  if ('if' in source) return `if ${stringOf(source.if)}`;
  return 'when' in source ? `when ${stringOf(source.when)}` : '';
}

function boxOf(step: JsonObject, index: number): StepBox {
  const kind = kindOfUnchecked(step);
  return {
    type: 'step',
    key: `step-${index}`,
    id: stringOf(step.id),
    number: index + 1,
    kind,
    summary: (stringOf(step.description) || (kind ? stepKinds[kind].summary(step) : '')).trim().slice(0, 300),
    asks: Boolean(step.approval),
    fansOut: step.each !== undefined,
    retries: step.retry !== undefined,
    remembers: step.memory !== undefined,
    undoes: step.undo !== undefined,
    condition: stringOf(step.if),
  };
}

function jumpsOf({ goto }: JsonObject): JsonObject[] {
  const jumps = goto === undefined ? [] : Array.isArray(goto) ? goto : [goto];
  return jumps.map((jump) => (typeof jump === 'string' ? { to: jump } : objectOf(jump)));
}

function detoursOf(step: JsonObject): { role: Link['role']; label: string; to: string }[] {
  const { onReject, onTimeout } = objectOf(step.approval);
  const unanswered = onTimeout === 'reject' || onTimeout === 'approve' ? '' : stringOf(onTimeout);
  const detours = [
    { role: 'reject', label: 'if rejected', to: stringOf(onReject) },
    { role: 'timeout', label: 'if nobody answers', to: unanswered },
    { role: 'timeout', label: 'on time-out', to: stringOf(objectOf(step.wait).onTimeout) },
    { role: 'error', label: 'on error', to: stringOf(step.onError) },
  ] as const;
  return detours.filter(({ to }) => to);
}

interface GraphOptions {
  finalSteps?: readonly unknown[] | undefined;
  /** The ids of the blocks and parallel steps to draw as one box. */
  folded?: ReadonlySet<string>;
}

/** Every way through some steps. They may be unfinished, with anything missing or of the wrong type. */
export function graphOf(
  unchecked: readonly unknown[],
  { finalSteps = [], folded }: GraphOptions = {},
): StepGraph {
  const places = placeSteps({ steps: unchecked.map(objectOf), finally: finalSteps.map(objectOf) });
  const lists = groupBy(
    places.map(({ step, path, list }, index) => ({ step, path, list, box: boxOf(step, index) })),
    ({ list }) => list.path.join('/'),
  );
  const graph: StepGraph = { boxes: [], lanes: [], links: [] };

  function mark(role: Marker['role'], text: string, lane?: Lane): string {
    const key = `marker-${graph.boxes.length}`;
    graph.boxes.push({ type: 'marker', key, role, text });
    lane?.keys.push(key);
    return key;
  }

  /** `entry` is the link that leads to its first step. */
  function addList(path: Path, entry: Pick<Link, 'from' | 'role' | 'label'>, lane?: Lane): void {
    const list = lists.get(path.join('/')) ?? [];
    const indexes = new Map(list.map(({ box }, index) => [box.id, index] as const).toReversed());
    const onlyIf = (index: number): string =>
      list[index]?.box.condition ? `if ${list[index].box.condition}` : '';
    const first = list[0]?.box.key ?? (lane && mark('missing', 'No steps', lane));
    if (first) graph.links.push({ ...entry, to: first, label: entry.label || onlyIf(0), loops: false });

    list.forEach(({ step, box, path: place }, index) => {
      graph.boxes.push(box);
      lane?.keys.push(box.key);
      const link = (to: string, role: Link['role'], label: string, loops = false): void =>
        void graph.links.push({ from: box.key, to, role, label, loops });

      function jump(id: string, role: Link['role'], label: string): void {
        const at = id ? indexes.get(id) : undefined;
        const target = at === undefined ? undefined : list[at]?.box;
        if (at === undefined || !target)
          return link(mark('missing', id ? `No step ${id}` : 'No step', lane), role, label);
        if (Math.abs(at - index) <= LONGEST_LINE) return link(target.key, role, label, at <= index);
        link(mark('jump', `${at < index ? 'Back' : 'On'} to ${target.number}. ${id}`, lane), role, label);
      }

      const inner = listsIn(step);
      if (inner.length > 0) box.folded = folded?.has(box.id) ?? false;
      for (const { path: within, branch = '' } of box.folded ? [] : inner) {
        const own: Lane = { holder: box.key, keys: [] };
        graph.lanes.push(own);
        addList([...place, ...within], { from: box.key, role: 'enter', label: branch }, own);
      }

      const stop = step.stop ? objectOf(step.stop) : undefined;
      const jumps = jumpsOf(step);
      const detours = detoursOf(step);
      const conditions = [...(stop ? [stop] : []), ...jumps].map(conditionOf);
      const mayPass = conditions.every(Boolean);
      const goesOn = mayPass || box.condition !== '';
      const otherwise = conditions.some(Boolean) ? 'otherwise' : '';
      const onward = mayPass ? otherwise : goesOn ? 'if skipped' : '';
      const next = list[index + 1]?.box.key;
      if (next) link(next, goesOn ? 'next' : 'order', onward || (goesOn ? onlyIf(index + 1) : ''));
      // A lane ends where its frame does, unless there is another way to tell its end from.
      else if (goesOn && (!lane || conditions.length + detours.length > 0))
        link(mark('end', lane ? 'Done' : 'End', lane), 'next', onward);

      if (stop) {
        const end =
          stop.status === 'failed' ? mark('fail', 'Fail', lane) : mark('stop', lane ? 'Leave' : 'Stop', lane);
        link(end, 'stop', conditionOf(stop));
      }
      for (const each of jumps) jump(stringOf(each.to), 'goto', conditionOf(each) || otherwise);
      for (const { to, role, label } of detours) jump(to, role, label);
    });
  }

  addList(['steps'], { from: mark('start', 'Start'), role: 'next', label: '' });
  if (finalSteps.length > 0) {
    const last = lists.get('steps')?.at(-1)?.box.key ?? 'marker-0';
    const end = graph.links.find(({ from, role }) => from === last && role === 'next')?.to ?? last;
    const start = mark('finally', 'After any ending');
    graph.links.push({ from: end, to: start, role: 'order', label: '', loops: false });
    addList(['finally'], { from: start, role: 'next', label: '' });
  }
  return graph;
}
