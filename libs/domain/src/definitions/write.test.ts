import { applyPatch } from 'diff';
import fc from 'fast-check';
import { type Definition, diffDefinitions, readDefinitions, sameDefinition, toYaml } from '.';

const agent = (instructions: string): Definition => ({ kind: 'agent', name: 'a', instructions });

describe('toYaml', () => {
  it('round-trips any text and any JSON', () => {
    const awkward = fc.string({
      unit: fc.constantFrom(
        ' ',
        '\n',
        '\r',
        '\t',
        '---',
        '#',
        ': ',
        '0',
        '1',
        '<<',
        '\uFEFF',
        '\u2028',
        '!',
        '"',
        'é',
      ),
    });
    const value = fc.oneof(
      fc.json({ maxDepth: 3 }).map((text) => JSON.parse(text)),
      fc.dictionary(awkward, awkward, { noNullPrototype: true }),
    );
    fc.assert(
      fc.property(awkward, value, (text, fallback) => {
        const definitions: Definition[] = [
          agent(text),
          { kind: 'agent', name: '007', variables: { v: { default: fallback } } },
        ];
        const result = readDefinitions([{ path: 'f', text: toYaml(definitions) }]);
        expect(result.problems).toEqual([]);
        expect(result.definitions.map(({ definition }) => definition)).toEqual(definitions);
      }),
      { seed: 19, numRuns: 1000 },
    );
  });

  it('puts fields in their usual order', () => {
    expect(toYaml([{ steps: [{ timeout: '1s', prompt: 'hi', id: 'a' }], name: 'w', kind: 'workflow' }])).toBe(
      'kind: workflow\nname: w\nsteps:\n  - id: a\n    prompt: hi\n    timeout: 1s\n',
    );
  });
});

describe('comparing', () => {
  it('ignores key order only where it has no meaning', () => {
    const make = (args: object, variables: object): any => ({
      kind: 'workflow',
      name: 'w',
      variables,
      steps: [{ id: 'a', tool: 's/t', args }],
    });
    const base = make({ a: 1, b: 2 }, { x: {}, y: {} });
    expect(sameDefinition(base, make({ b: 2, a: 1 }, { x: {}, y: {} }))).toBe(true);
    expect(sameDefinition(base, make({ a: 1, b: 2 }, { y: {}, x: {} }))).toBe(false);
    expect(sameDefinition(base, make({ a: 1, b: '2' }, { x: {}, y: {} }))).toBe(false);
  });

  it('gives a unified diff', () => {
    expect(diffDefinitions(agent('x'), agent('x'))).toBe('');
    expect(diffDefinitions(agent('x'), agent('y'))).toBe(
      '--- agent/a\n+++ agent/a\n@@ -1,3 +1,3 @@\n kind: agent\n name: a\n-instructions: x\n+instructions: y\n',
    );
    expect(diffDefinitions(null, agent('x'))).toContain('+kind: agent');
  });

  it('gives one that applies even when everything has changed', () => {
    const [before, after] = ['a', 'b'].map((letter) => agent(`${letter}\n`.repeat(3000)));
    expect(applyPatch(toYaml([before]), diffDefinitions(before, after))).toBe(toYaml([after]));
  });
});

it("takes another order of a form's fields as a change", () => {
  const asking = (properties: object) =>
    ({ kind: 'workflow', name: 'w', steps: [{ id: 'a', approval: { form: { properties } } }] }) as Definition;
  expect(sameDefinition(asking({ a: {}, b: {} }), asking({ b: {}, a: {} }))).toBe(false);
});
