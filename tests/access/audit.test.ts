import { apply, onDefinition, workflow } from '../definitions/helpers';
import { addPerson } from '../support/people';
import { type Stack, startStack } from '../support/stack';

let stack: Stack;
beforeAll(async () => (stack = await startStack({ workers: 0 })));
afterAll(() => stack?.stop());

const entries = async (args: string) =>
  (
    await stack.gql(
      `{ auditLog(${args}) { nodes { action actorName apiKeyId subjectName details createdAt } } }`,
    )
  ).auditLog.nodes;
const actions = async (args: string) => (await entries(args)).map((entry: any) => entry.action);

test('each change is recorded with who made it, and the log filters', async () => {
  const builder = await addPerson(stack, 'builder');
  await apply(stack, [workflow('audited')], { key: builder.key });
  await onDefinition(stack, 'trustDefinition', 'workflow/audited', '{ id }');
  await stack.gql(`mutation { setMemberRole(userId: "${builder.userId}", role: member) { id } }`);

  expect(await entries('action: "definition"')).toMatchObject([
    {
      action: 'definition.trusted',
      actorName: 'Operator',
      subjectName: 'workflow/audited',
      details: { version: 1 },
    },
    {
      action: 'definition.created',
      actorName: 'builder',
      apiKeyId: expect.any(String),
      details: { trusted: false },
    },
  ]);
  expect(await entries('action: "member.roleChanged"')).toMatchObject([
    { details: { from: 'builder', to: 'member' } },
  ]);
  expect(await actions(`actorId: "${builder.userId}"`)).toEqual([
    'definition.created',
    'apiKey.created',
    'invitation.accepted',
  ]);
  expect(await actions(`subjectType: "member", subjectId: "${builder.userId}"`)).toEqual([
    'member.roleChanged',
  ]);
  expect(await actions('search: "AUDITED", since: "2000-01-01T00:00:00Z"')).toHaveLength(2);
  expect(await actions('search: "%"')).toEqual([]);
  expect(await actions('until: "2000-01-01T00:00:00Z"')).toEqual([]);
  expect(await actions('since: "2999-01-01T00:00:00Z"')).toEqual([]);
});

test.each(["UPDATE audit_entries SET action = 'x'", 'DELETE FROM audit_entries', 'TRUNCATE audit_entries'])(
  'the database refuses %s',
  (statement) => expect(stack.sql(statement)).rejects.toThrow('append-only'),
);

test('a change whose entry cannot be written does not happen, and the cause stays in the log', async () => {
  await stack.sql(
    `ALTER TABLE audit_entries ADD CONSTRAINT inner_detail CHECK (subject_name <> 'workflow/unrecorded')`,
  );
  const error = await apply(stack, [workflow('first'), workflow('unrecorded')]).catch((thrown) => thrown);
  expect(error.code).toBe('INTERNAL');
  expect(JSON.stringify([error.message, error.extensions])).not.toContain('inner_detail');
  expect(await stack.sql(`SELECT 1 FROM definitions WHERE name IN ('first', 'unrecorded')`)).toEqual([]);
  await stack.apis[0]!.waitFor(() =>
    new RegExp(`inner_detail.*${error.extensions.details.errorId}`).test(stack.logs()),
  );
});

test('pages neither skip nor repeat entries within one millisecond, or of one instant', async () => {
  await stack.sql(
    `INSERT INTO audit_entries (workspace_id, actor_name, action, subject_type, subject_id, subject_name, created_at)
     SELECT id, 'Forge', 'paged.entry', 't', n, n / 2, '2030-01-01T00:00:00.1234Z'::timestamptz + n / 2 * interval '1 microsecond'
     FROM workspaces, generate_series(0, 29) n`,
  );
  const query = `query ($after: String) {
    auditLog(action: "paged", first: 3, after: $after) { nodes { id subjectName } pageInfo { endCursor hasNextPage } }
  }`;
  const pages = [(await stack.gql(query)).auditLog];
  while (pages.at(-1).pageInfo.hasNextPage)
    pages.push((await stack.gql(query, { after: pages.at(-1).pageInfo.endCursor })).auditLog);
  const nodes = pages.flatMap((page) => page.nodes);
  expect(pages).toHaveLength(10);
  expect(new Set(nodes.map(({ id }) => id)).size).toBe(30);
  expect(nodes.map(({ subjectName }) => Number(subjectName))).toEqual(
    nodes.map((_, index) => 14 - Math.floor(index / 2)),
  );
});
