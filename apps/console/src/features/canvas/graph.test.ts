import fc from 'fast-check';
import { graphOf } from './graph';
import { layOut, type Rect, shapeOf } from './layout';

function waysOf(steps: unknown[]): string[] {
  const { boxes, links } = graphOf(steps);
  const names = new Map(boxes.map((box) => [box.key, box.type === 'step' ? box.id : `(${box.text})`]));
  return links
    .filter(({ role }) => role !== 'order')
    .map(({ from, to, label, loops }) =>
      `${names.get(from)} ${loops ? 'back' : 'to'} ${names.get(to)} ${label}`.trim(),
    );
}

it('draws branches side by side in a frame, with nothing overlapping, and folds them', () => {
  const inner = { id: 'block', steps: [{ id: 'c', if: 'x', stop: true, onError: 'c' }] };
  const steps = [
    { id: 'a', goto: { to: 'z', if: 'y' } },
    { id: 'p', parallel: { one: [{ id: 'b' }], two: [inner], none: [] } },
    { id: 'z' },
  ];
  expect(waysOf(steps)).toEqual(
    expect.arrayContaining([
      'p to b one',
      'p to block two',
      'block to c if x',
      'c to (Done) if skipped',
      'c to (Leave)',
      'p to (No steps) none',
    ]),
  );
  const { boxes, frames } = layOut(shapeOf(graphOf(steps, { finalSteps: [{ id: 'last' }] })));
  const rects = [...boxes.values()];
  const overlap = (a: Rect, b: Rect) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  expect(rects.filter((a) => rects.some((b) => a !== b && overlap(a, b)))).toEqual([]);
  const framed = [...boxes].filter(
    ([key, rect]) => key.startsWith('step') && overlap(rect, frames.get('step-1')!),
  );
  expect(framed.map(([key]) => key).sort()).toEqual(['step-1', 'step-2', 'step-3', 'step-4']);
  expect(boxes.get('step-2')!.y).toBe(boxes.get('step-3')!.y);

  const folded = graphOf(steps, { folded: new Set(['p']) }).boxes.filter((box) => box.type === 'step');
  expect(folded.map(({ number, id }) => `${number}. ${id}`)).toEqual(['1. a', '2. p', '6. z']);
});

it('draws every way on from a step, and none that cannot be taken', () => {
  expect(
    waysOf([
      { id: 'a', prompt: 'x', stop: { if: 'done', status: 'failed' }, onError: 'd' },
      { id: 'b', prompt: 'x', goto: [{ to: 'a', when: 'it is rude' }, 'd'] },
      { id: 'c', approval: { onReject: 'gone', onTimeout: 'approve' }, stop: true },
      { id: 'd', wait: { event: 'paid', onTimeout: 'd' } },
    ]),
  ).toEqual([
    '(Start) to a',
    'a to b otherwise',
    'a to (Fail) if done',
    'a to d on error',
    'b back a when it is rude',
    'b to d otherwise',
    'c to (Stop)',
    'c to (No step gone) if rejected',
    'd to (End)',
    'd back d on time-out',
  ]);
});

it('names the end of a long jump instead of drawing a line to it', () => {
  const steps = Array.from({ length: 100 }, (_, index) => ({ id: `s${index + 1}`, onError: 's1' }));
  expect(waysOf(steps)).toContain('s100 to (Back to 1. s1) on error');
});

it('lays out any steps in one column, in their order', () => {
  const id = fc.constantFrom('a', 'b', 'c', 'd', 'e', '');
  const or = (usual: fc.Arbitrary<unknown>) => fc.oneof(usual, usual, fc.jsonValue({ maxDepth: 1 }));
  const jump = fc.record({ to: id, if: fc.string() }, { requiredKeys: [] });
  const step = fc.record(
    {
      id: or(id),
      goto: or(fc.array(or(jump), { maxLength: 3 })),
      stop: or(jump),
      onError: or(id),
      http: or(id),
    },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(fc.array(or(step), { maxLength: 8 }), (steps) => {
      const { boxes, lines } = layOut(shapeOf(graphOf(steps)));
      const tops = steps.map((_, index) => boxes.get(`step-${index}`)!.y);
      expect(tops.filter((top, index) => index > 0 && !(top > tops[index - 1]!))).toEqual([]);
      expect(steps.filter((_, index) => Math.abs(boxes.get(`step-${index}`)!.x + 132) > 0.01)).toEqual([]);
      expect(lines.filter(({ path }) => path.includes('NaN'))).toEqual([]);
    }),
    { seed: 1, numRuns: 100 },
  );
});
