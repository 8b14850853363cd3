import { usesOf } from './uses';

describe('usesOf', () => {
  it('finds what every field reads', () => {
    expect(
      usesOf({
        id: 's',
        tool: 'a/b',
        args: { deep: ['{{steps.a.x}}', '\\{{memory}}'] },
        each: 'steps["b-c"].filter(input, input > 1)',
        approval: { message: '{{lastRun}}' },
        stop: { if: 'has(steps.d)', reason: '{{error}}' },
        goto: [{ to: 's', when: '{{previous}} is bad' }],
        memory: { write: '{{steps.e}}' },
      }),
    ).toEqual({
      steps: ['a', 'b-c', 'd', 'e'],
      outputs: ['a', 'b-c', 'e'],
      previous: true,
      item: false,
      output: false,
      visits: false,
      lastRun: true,
      error: true,
      events: false,
      approvals: false,
      memory: false,
      now: false,
      input: false,
    });
  });

  it.each([
    ['!has(steps.a) && has(steps["b-c"])', []],
    ['has(steps.a.total)', ['a']],
    ['has(steps.a) && steps.a > 1', ['a']],
    ['has(vars[steps.a])', ['a']],
    ['has(steps[vars.name])', 'all'],
  ])('knows which outputs %s needs', (condition, outputs) =>
    expect(usesOf({ id: 's', set: {}, if: condition }).outputs).toEqual(outputs),
  );

  it('needs every step when it cannot tell which', () => {
    expect(usesOf({ id: 's', set: { x: 'steps[vars.name]' } }).steps).toBe('all');
    expect(usesOf({ id: 's', prompt: '{{steps}}' }).steps).toBe('all');
  });
});
