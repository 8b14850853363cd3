import { overlap, valuesOf } from '../support/fault-points';
import { addPerson, type Person } from '../support/people';
import { type Stack, startStack } from '../support/stack';
import { apply, onDefinition, plan, read, workflow } from './helpers';

let stack: Stack;
let builder: Person;
beforeAll(async () => {
  stack = await startStack({ workers: 0, apis: 2 });
  builder = await addPerson(stack, 'builder');
});
afterAll(() => stack?.stop());

const base = (name: string, version: number) => ({ baseVersions: [{ kind: 'workflow', name, version }] });
const remove = (label: string) => onDefinition(stack, 'deleteDefinition', label, '');

test('a plan says what apply then does, and changes nothing itself', async () => {
  await apply(stack, [workflow('same'), workflow('edited', { title: 'Old' })]);
  const next = [workflow('same'), workflow('edited', { title: 'New' }), workflow('added')];
  const planned = await plan(stack, next);
  expect(planned.items).toMatchObject([
    { name: 'same', action: 'unchanged', diff: '', baseVersion: 1, version: 1 },
    {
      name: 'edited',
      action: 'update',
      diff: expect.stringContaining('-title: Old\n+title: New\n'),
      baseVersion: 1,
      version: 2,
    },
    { name: 'added', action: 'create', baseVersion: 0, version: 1, trusted: true },
  ]);
  expect((await read(stack, 'workflow/edited')).version).toBe(1);
  expect(await apply(stack, next)).toEqual(planned);

  const versions = await onDefinition(
    stack,
    'definitionVersions',
    'workflow/edited',
    '{ nodes { version document } }',
  );
  expect(versions.nodes).toMatchObject([
    { version: 2, document: { title: 'New' } },
    { version: 1, document: { title: 'Old' } },
  ]);
  await expect(stack.sql(`UPDATE definition_versions SET document = '{}'`)).rejects.toThrow('append-only');
});

test('an invalid file gets every error with its line and field, and nothing is applied', async () => {
  await apply(stack, [{ kind: 'model', name: 'small', provider: 'gateway', id: 'm' }]);
  const text = [
    ...[
      'kind: agent',
      'name: valid',
      '---',
      'kind: workflow',
      'name: invalid',
      'model: smal',
      'colour: red',
      'steps:',
    ],
    ...['  - id: ask', '    approval: { approvers: [admin, bilder@example.test] }'],
  ].join('\r\n');
  const error = await apply(stack, `\uFEFF${text}`).catch((thrown) => thrown);
  expect(error).toMatchObject({
    code: 'INVALID_DEFINITION',
    message: expect.stringContaining('forge.yaml:6:'),
  });
  expect(error.extensions.details.problems).toMatchObject([
    { line: 6, field: 'model', message: expect.stringContaining('Did you mean "small"?') },
    { line: 7, field: 'colour' },
    {
      line: 10,
      field: 'steps[0].approval.approvers[1]',
      message: expect.stringContaining('Did you mean "builder@example.test"?'),
    },
  ]);
  expect((await plan(stack, text)).problems).toEqual(error.extensions.details.problems);
  await expect(read(stack, 'agent/valid')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await expect(apply(stack, '# nothing\n')).rejects.toMatchObject({ code: 'BAD_INPUT' });
});

test('of two edits of one base version, one is saved and the other is told', async () => {
  await apply(stack, [workflow('contested')]);
  const edit = (index: number) =>
    apply(stack, [workflow('contested', { title: `By ${index}` })], {
      ...base('contested', 1),
      url: stack.apis[index]!.url,
    });
  const results = await Promise.allSettled([edit(0), edit(1)]);
  expect(results.filter((result) => result.status === 'rejected')).toMatchObject([
    {
      reason: {
        code: 'CONFLICT',
        extensions: { details: { conflicts: [{ name: 'contested', baseVersion: 1, latestVersion: 2 }] } },
      },
    },
  ]);
  const winner = results.findIndex((result) => result.status === 'fulfilled');
  expect((await edit(winner)).items).toMatchObject([{ action: 'unchanged', version: 2 }]);
  await expect(
    apply(stack, [workflow('beside'), workflow('contested')], base('contested', 0)),
  ).rejects.toThrow('already exists');
  await expect(read(stack, 'workflow/beside')).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

async function overlapChanges(changes: (() => Promise<any>)[]) {
  const { viewer } = await stack.gql('{ viewer { workspace { id } } }');
  return overlap(stack, 'workspace.changed', viewer.workspace.id, changes);
}

test('applies at the same moment each get a version of their own', async () => {
  const applies = [0, 1, 2, 3, 4, 5].map(
    (index) => () =>
      apply(stack, [workflow('busy', { title: `By ${index}` })], { url: stack.apis[index % 2]!.url }),
  );
  expect(
    valuesOf(await overlapChanges(applies))
      .map(({ items }) => items[0].version)
      .sort(),
  ).toEqual([1, 2, 3, 4, 5, 6]);
});

test.each(['\0', '\ud800'])(
  'text that cannot be stored (%j) is refused with its place',
  async (character) => {
    const agent = { kind: 'agent', name: 'unstorable', instructions: `a${character}b` };
    await expect(apply(stack, JSON.stringify(agent))).rejects.toThrow(
      /forge.yaml:1:\d+: error: instructions: text cannot hold a NUL character or half of a surrogate pair/,
    );
  },
);

test('any other characters and the order of keys are kept', async () => {
  const instructions = 'A bell \x07, a separator \u2028\uFEFF, 🙂 and \\u0000';
  const agent = {
    kind: 'agent',
    name: 'odd',
    description: 'find\tme 50%',
    instructions,
    variables: { zebra: {}, ant: {} },
  };
  await apply(stack, JSON.stringify(agent));
  const { document, yaml } = await read(stack, 'agent/odd');
  expect(document).toEqual(agent);
  expect(Object.keys(document.variables)).toEqual(['zebra', 'ant']);
  expect((await plan(stack, yaml)).items).toMatchObject([{ action: 'unchanged' }]);
  const { definitions } = await stack.gql(
    '{ definitions(search: "ME 50%", kinds: [agent]) { nodes { name } } }',
  );
  expect(definitions.nodes).toEqual([{ name: 'odd' }]);
});

test('agents and workflows share one name space, which models are outside of', async () => {
  await apply(stack, [
    workflow('shared-name'),
    { kind: 'model', name: 'shared-name', provider: 'gateway', id: 'm' },
  ]);
  await expect(apply(stack, [{ kind: 'agent', name: 'shared-name' }])).rejects.toThrow(
    'workflow/shared-name has this name',
  );
  await expect(read(stack, 'agent/shared-name')).rejects.toThrow('Did you mean workflow/shared-name?');
  await expect(read(stack, 'workflow/shared-nme')).rejects.toThrow('Did you mean "shared-name"?');
});

test('an approver who has left blocks a change, but not an unchanged file', async () => {
  const approver = await addPerson(stack, 'member', 'approver');
  const steps = [{ id: 'ask', approval: { approvers: ['Approver@example.test'] } }];
  await apply(stack, [workflow('asks', { steps })]);
  await stack.gql(`mutation { removeMember(userId: "${approver.userId}") }`);
  expect((await apply(stack, [workflow('asks', { steps })])).problems).toMatchObject([
    { severity: 'warning' },
  ]);
  await expect(apply(stack, [workflow('asks', { steps, title: 'New' })])).rejects.toThrow('is not a member');
});

describe('deleting', () => {
  test('says what uses it, and then frees the name and keeps the versions', async () => {
    await apply(stack, [
      workflow('callee'),
      workflow('caller', { steps: [{ id: 'go', call: 'callee' }] }),
      workflow('mentions', { title: 'callee' }),
    ]);
    const { id } = await read(stack, 'workflow/callee');
    await expect(remove('workflow/callee')).rejects.toMatchObject({
      code: 'IN_USE',
      message: 'workflow/callee is used by workflow/caller.',
    });
    await remove('workflow/caller');
    await remove('workflow/callee');
    expect((await apply(stack, [{ kind: 'agent', name: 'callee' }])).items).toMatchObject([
      { action: 'create', version: 1 },
    ]);
    expect(await stack.sql('SELECT version FROM definition_versions WHERE definition_id = $1', [id])).toEqual(
      [{ version: 1 }],
    );
  });

  test('counts a trusted version that callers still use', async () => {
    await apply(stack, [workflow('needed'), workflow('needs', { steps: [{ id: 'go', call: 'needed' }] })]);
    await apply(stack, [workflow('needs')], { key: builder.key });
    await expect(remove('workflow/needed')).rejects.toThrow('workflow/needs (its trusted version 1)');
  });

  test('races an apply that starts to use it, and never leaves a dangling reference', async () => {
    for (const round of [1, 2]) {
      await apply(stack, [workflow(`target-${round}`)]);
      const user = workflow(`user-${round}`, { steps: [{ id: 'go', call: `target-${round}` }] });
      const changes = [
        () => apply(stack, [user], { url: stack.apis[1]!.url }),
        () => remove(`workflow/target-${round}`),
      ];
      const results = await overlapChanges(round === 1 ? changes : changes.reverse());
      expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
    }
  });
});
