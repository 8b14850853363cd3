import { type JsonObject, kindOfDraft, objectOf, type StepKind, stepKinds, stringOf } from '@forge/domain';

/** A longer jump ends at a marker that names its step: a line that long is no help, and is slow to lay out. */
const LONGEST_LINE = 10;

export interface StepBox {
  type: 'step';
  key: string;
  /** Empty in a draft that has none yet. */
  id: string;
  number: number;
  kind: StepKind | undefined;
  /** Its description, else what it does. */
  summary: string;
  asks: boolean;
  fansOut: boolean;
  retries: boolean;
  remembers: boolean;
}

export interface Marker {
  type: 'marker';
  key: string;
  role: 'start' | 'end' | 'stop' | 'fail' | 'jump' | 'missing';
  text: string;
}

export interface Link {
  from: string;
  to: string;
  /** `order` is not drawn. It keeps a step that nothing leads to in its place. */
  role: 'next' | 'goto' | 'stop' | 'error' | 'reject' | 'timeout' | 'order';
  label: string;
  /** It leads to the same step or an earlier one. */
  loops: boolean;
}

export interface StepGraph {
  boxes: (StepBox | Marker)[];
  links: Link[];
}

function conditionOf(source: JsonObject): string {
  if ('if' in source) return `if ${stringOf(source.if)}`;
  return 'when' in source ? `when ${stringOf(source.when)}` : '';
}

function boxOf(step: JsonObject, index: number): StepBox {
  const kind = kindOfDraft(step);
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

/** Every way through some steps. They may be a draft, with anything missing or of the wrong type. */
export function graphOf(drafts: readonly unknown[]): StepGraph {
  const steps = drafts.map(objectOf);
  const stepBoxes = steps.map(boxOf);
  const indexes = new Map(stepBoxes.map(({ id }, index) => [id, index] as const).toReversed());
  const boxes: StepGraph['boxes'] = [];
  const links: Link[] = [];

  function mark(role: Marker['role'], text: string): string {
    const key = `marker-${boxes.length}`;
    boxes.push({ type: 'marker', key, role, text });
    return key;
  }

  const start = mark('start', 'Start');
  if (steps.length > 0) links.push({ from: start, to: 'step-0', role: 'next', label: '', loops: false });

  stepBoxes.forEach((box, index) => {
    const step = steps[index] ?? {};
    boxes.push(box);
    const link = (to: string, role: Link['role'], label: string, loops = false): void =>
      void links.push({ from: box.key, to, role, label, loops });

    function jump(id: string, role: Link['role'], label: string): void {
      const target = id ? indexes.get(id) : undefined;
      if (target === undefined) return link(mark('missing', id ? `No step ${id}` : 'No step'), role, label);
      if (Math.abs(target - index) <= LONGEST_LINE)
        return link(`step-${target}`, role, label, target <= index);
      link(mark('jump', `${target < index ? 'Back' : 'On'} to ${target + 1}. ${id}`), role, label);
    }

    const stop = step.stop ? objectOf(step.stop) : undefined;
    const jumps = jumpsOf(step);
    const conditions = [...(stop ? [stop] : []), ...jumps].map(conditionOf);
    const goesOn = conditions.every(Boolean);
    const otherwise = conditions.some(Boolean) ? 'otherwise' : '';
    if (index + 1 < steps.length)
      link(`step-${index + 1}`, goesOn ? 'next' : 'order', goesOn ? otherwise : '');
    else if (goesOn) link(mark('end', 'End'), 'next', otherwise);

    if (stop)
      link(stop.status === 'failed' ? mark('fail', 'Fail') : mark('stop', 'Stop'), 'stop', conditionOf(stop));
    for (const each of jumps) jump(stringOf(each.to), 'goto', conditionOf(each) || otherwise);
    for (const { to, role, label } of detoursOf(step)) jump(to, role, label);
  });
  return { boxes, links };
}
