import { apply, workflow } from '../definitions/helpers';
import { overlap } from '../support/fault-points';
import { accept, addPerson, addWorkspace, invite, PASSWORD, type Person } from '../support/people';
import { type GqlOptions, type Stack, startStack } from '../support/stack';
import { firstEvent } from '../support/websocket';

const VIEWER = '{ viewer { isOperator workspace { id role } workspaces { id } } }';

let stack: Stack;
let admin: Person;
beforeAll(async () => {
  stack = await startStack({ workers: 0 });
  admin = await addPerson(stack, 'admin');
});
afterAll(() => stack?.stop());

const viewer = async (options: GqlOptions) => (await stack.gql(VIEWER, {}, options)).viewer;
const setRole = (userId: string, role: string, options?: GqlOptions) =>
  stack.gql(`mutation { setMemberRole(userId: "${userId}", role: ${role}) { role } }`, {}, options);
const remove = (userId: string, options?: GqlOptions) =>
  stack.gql(`mutation { removeMember(userId: "${userId}") }`, {}, options);
const createKey = async (role: string, options?: GqlOptions) =>
  (
    await stack.gql(
      `mutation { createApiKey(input: { label: "made", role: ${role} }) { key apiKey { id } } }`,
      {},
      options,
    )
  ).createApiKey;
const revokeKey = (id: string, options?: GqlOptions) =>
  stack.gql(`mutation { revokeApiKey(id: "${id}") }`, {}, options);
const refused = (call: Promise<unknown>, code: string) => expect(call).rejects.toMatchObject({ code });
const join = (token: string) => accept(stack, { token, name: 'invited', password: PASSWORD });

describe('invitations', () => {
  test('a link says what it offers, and admits one person', async () => {
    const token = await invite(stack, 'Invited@Example.test', 'builder');
    const preview = await stack.gql(
      `{ invitation(token: "${token}") { workspaceName email role hasAccount } }`,
      {},
      { key: null },
    );
    expect(preview.invitation).toEqual({
      workspaceName: 'Default',
      email: 'invited@example.test',
      role: 'builder',
      hasAccount: false,
    });
    const attempts = await Promise.allSettled([join(token), join(token)]);
    expect(attempts.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    await refused(join(token), 'NOT_FOUND');
    await refused(invite(stack, 'invited@example.test', 'viewer'), 'CONFLICT');
  });

  test('a link ends when it is replaced, revoked or old, or its maker is demoted', async () => {
    const replaced = await invite(stack, 'revoked@example.test', 'viewer');
    const revoked = await invite(stack, 'revoked@example.test', 'member');
    const [{ id }] = (await stack.gql('{ invitations(first: 1) { nodes { id } } }')).invitations.nodes;
    await stack.gql(`mutation { revokeInvitation(id: "${id}") }`);
    const old = await invite(stack, 'late@example.test', 'viewer');
    await stack.sql(
      `UPDATE invitations SET expires_at = now() - interval '1s' WHERE email = 'late@example.test'`,
    );
    const maker = await addPerson(stack, 'admin', 'demoted-admin');
    const orphaned = await invite(stack, 'orphan@example.test', 'builder', maker.key);
    await setRole(maker.userId, 'builder');
    for (const token of [replaced, revoked, old, orphaned]) await refused(join(token), 'NOT_FOUND');
  });

  test("the link alone does not open someone's existing account", async () => {
    const { id, owner } = await addWorkspace(stack, 'inviter');
    const person = await addPerson(stack, 'member', 'in-two');
    const token = await invite(stack, person.email, 'viewer', owner.key);
    await refused(accept(stack, { token, name: 'x', password: 'chosen by the inviter' }), 'UNAUTHENTICATED');
    await refused(accept(stack, { token }, owner.cookie), 'UNAUTHENTICATED');
    const { data } = await accept(stack, { token }, person.cookie);
    expect(data.acceptInvitation).toEqual({ user: { id: person.userId }, workspace: { id, role: 'viewer' } });

    const { cookie, key } = person;
    const headers = { 'x-forge-workspace': id };
    expect(await viewer({ cookie })).toMatchObject({
      workspace: { role: 'member' },
      workspaces: [{}, { id }],
    });
    expect((await viewer({ cookie, headers })).workspace).toEqual({ id, role: 'viewer' });
    expect((await firstEvent(VIEWER, {}, { url: stack.url, cookie, headers })).viewer.workspace.id).toBe(id);
    expect((await viewer({ key })).workspaces).toHaveLength(1);
    expect((await viewer({ key, headers })).workspace).toBeNull();
  });
});

describe('roles', () => {
  test('only an owner manages admins and owners', async () => {
    const [peer, member] = [await addPerson(stack, 'admin', 'peer'), await addPerson(stack, 'member')];
    const { key } = admin;
    await refused(invite(stack, 'new-admin@example.test', 'admin', key), 'FORBIDDEN');
    await refused(setRole(member.userId, 'admin', { key }), 'FORBIDDEN');
    await refused(setRole(admin.userId, 'owner', { key }), 'FORBIDDEN');
    await refused(setRole(peer.userId, 'viewer', { key }), 'FORBIDDEN');
    await refused(remove(peer.userId, { key }), 'FORBIDDEN');
    await refused(revokeKey((await createKey('admin', { key: peer.key })).apiKey.id, { key }), 'FORBIDDEN');
    await setRole(peer.userId, 'viewer');
    expect((await viewer({ cookie: peer.cookie })).workspace.role).toBe('viewer');
  });

  test('two owners who step down at once leave one', async () => {
    const { id, owner, operatorKey } = await addWorkspace(stack, 'co-owner');
    const operatorId = (await stack.gql('{ viewer { user { id } } }')).viewer.user.id;
    const results = await overlap(stack, 'workspace.changed', id, [
      () => setRole(operatorId, 'admin', { key: operatorKey }),
      () => remove(owner.userId, { cookie: owner.cookie }),
    ]);
    expect(results.filter((result) => result.status === 'rejected')).toMatchObject([
      { reason: { code: 'CONFLICT' } },
    ]);
    expect(
      await stack.sql(`SELECT 1 FROM memberships WHERE workspace_id = $1 AND role = 'owner'`, [id]),
    ).toHaveLength(1);
  });

  test('someone who leaves loses access at once, and their keys stay dead if they return', async () => {
    const { userId, key, cookie, email } = await addPerson(stack, 'viewer', 'departing');
    await refused(remove(userId, { key }), 'FORBIDDEN');
    await remove(userId, { cookie });
    expect(await viewer({ cookie })).toMatchObject({ workspace: null, workspaces: [] });
    await refused(stack.gql('{ members { nodes { id } } }', {}, { cookie }), 'NOT_FOUND');
    await accept(stack, { token: await invite(stack, email, 'viewer'), password: PASSWORD });
    expect(await viewer({ key })).toBeNull();
  });
});

describe('API keys', () => {
  test("a key acts at the lower of its role and its maker's, and mints nothing higher", async () => {
    const maker = await addPerson(stack, 'builder', 'key-maker');
    const low = await createKey('member', { key: maker.key });
    expect((await viewer({ key: low.key })).workspace.role).toBe('member');
    await refused(createKey('builder', { key: low.key }), 'FORBIDDEN');
    await refused(createKey('admin', { cookie: maker.cookie }), 'FORBIDDEN');
    await setRole(maker.userId, 'viewer');
    expect((await viewer({ key: maker.key })).workspace.role).toBe('viewer');
    await setRole(maker.userId, 'admin');
    expect((await viewer({ key: maker.key })).workspace.role).toBe('builder');
  });

  test("the operator's keys below admin carry none of the operator's powers", async () => {
    const [low, high] = [await createKey('builder'), await createKey('admin')];
    expect([
      (await viewer({ key: low.key })).isOperator,
      (await viewer({ key: high.key })).isOperator,
    ]).toEqual([false, true]);
    await refused(
      apply(stack, [{ kind: 'mcpServer', name: 'shell', command: 'true' }], { key: low.key }),
      'FORBIDDEN',
    );
    await refused(
      stack.gql('mutation { createWorkspace(name: "x") { id } }', {}, { key: low.key }),
      'FORBIDDEN',
    );
    await refused(revokeKey(high.apiKey.id, { key: low.key }), 'FORBIDDEN');
  });

  test("a member sees and revokes only their own; an admin, everyone's", async () => {
    const [one, other] = [
      await addPerson(stack, 'member', 'holder'),
      await addPerson(stack, 'member', 'neighbour'),
    ];
    const made = await createKey('member', { key: one.key });
    const { apiKeys } = await stack.gql(
      '{ apiKeys { nodes { createdBy { email } } } }',
      {},
      { key: other.key },
    );
    expect(apiKeys.nodes).toEqual([{ createdBy: { email: other.email } }]);
    await refused(revokeKey(made.apiKey.id, { key: other.key }), 'NOT_FOUND');
    await revokeKey(made.apiKey.id, { key: admin.key });
    expect(await viewer({ key: made.key })).toBeNull();
  });
});

test('deleting a workspace takes everything in it but its audit log, and nothing else', async () => {
  const { id, owner } = await addWorkspace(stack, 'doomed');
  const { key, cookie } = owner;
  await Promise.all([apply(stack, [workflow('kept')]), apply(stack, [workflow('lost')], { key })]);
  await stack.gql('mutation { setSecret(input: { name: "LOST", value: "v" }) { id } }', {}, { key });
  await stack.gql('mutation { renameWorkspace(name: " Old team ") { id } }', {}, { key });
  await stack.gql('mutation { deleteWorkspace(name: "Old team") }', {}, { key });

  expect([await viewer({ key }), (await viewer({ cookie })).workspaces]).toEqual([null, []]);
  expect(await stack.sql('SELECT name FROM definitions UNION SELECT name FROM secrets')).toEqual([
    { name: 'kept' },
  ]);
  const [last] = await stack.sql(
    'SELECT action FROM audit_entries WHERE workspace_id = $1 ORDER BY created_at DESC',
    [id],
  );
  expect(last).toEqual({ action: 'workspace.deleted' });
});
