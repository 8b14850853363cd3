import { hasRole, type Role, ROLES } from '@forge/domain';
import { buildClientSchema, getIntrospectionQuery } from 'graphql';
import { addPerson, addWorkspace, operator, type Person } from '../support/people';
import { GqlError, type GqlOptions, type Stack, startStack } from '../support/stack';
import { firstEvent } from '../support/websocket';
import { operations } from './operations';
import { documentOf, type RootField, rootFields } from './operations/documents';
import { MARK, type Operation, type Scene } from './operations/table';

interface Caller {
  label: string;
  options: GqlOptions;
  person?: Person;
  /** In the workspace that the request acts in. */
  role?: Role;
  isOperator?: boolean;
  elsewhere?: boolean;
}

let stack: Stack;
let fields: Map<string, RootField>;
let people: Record<Role, Person>;
let callers: Caller[];
let homeIds: string[];
let count = 0;

beforeAll(async () => {
  stack = await startStack();
  fields = rootFields(buildClientSchema(await stack.gql(getIntrospectionQuery())));
  people = Object.fromEntries(
    await Promise.all(ROLES.map(async (role) => [role, await addPerson(stack, role)])),
  );
  const home = (await stack.gql('{ viewer { workspace { id } } }')).viewer.workspace.id;
  const { owner: outsider } = await addWorkspace(stack);
  const claimingHome = { 'x-forge-workspace': home };
  homeIds = [home, ...ROLES.map((role) => people[role].userId)];
  callers = [
    ...ROLES.flatMap((role) => [
      { label: `${role}'s key`, options: { key: people[role].key }, person: people[role], role },
      { label: `${role}'s session`, options: { cookie: people[role].cookie }, person: people[role], role },
    ]),
    { label: "operator's key", options: {}, person: await operator(stack), role: 'owner', isOperator: true },
    { label: 'anonymous', options: { key: null } },
    { label: 'made-up key', options: { key: 'forge_made-up' } },
    { label: 'outsider', options: { key: outsider.key }, role: 'owner', elsewhere: true },
    {
      label: "outsider's key, naming this workspace",
      options: { key: outsider.key, headers: claimingHome },
      elsewhere: true,
    },
    {
      label: "outsider's session, naming this workspace",
      options: { cookie: outsider.cookie, headers: claimingHome },
      elsewhere: true,
    },
  ];
});
afterAll(() => stack?.stop());

function sceneFor(caller = people.owner, credentials?: GqlOptions): Scene {
  return { stack, people, caller, credentials, unique: (prefix = 'new') => `${prefix}-${++count}` };
}

async function call(name: string, args: object, options: GqlOptions) {
  const root = fields.get(name)!;
  const query = documentOf(root);
  try {
    const data = await (root.type === 'subscription'
      ? firstEvent(query, args, { url: stack.url, key: stack.operatorKey, ...options })
      : stack.gql(query, args, options));
    return { outcome: 'ok', text: JSON.stringify(data) };
  } catch (error) {
    if (!(error instanceof GqlError)) throw error;
    return { outcome: error.code, text: '' };
  }
}

function expected({ allowed, endsWith, hidden, sessionOnly, targeted }: Operation, caller: Caller): string {
  const success = endsWith ?? 'ok';
  if (allowed === 'anyone') return success;
  if (!caller.person && !caller.elsewhere) return 'UNAUTHENTICATED';
  if (sessionOnly && !caller.options.cookie) return 'FORBIDDEN';
  if (allowed === 'signedIn') return success;
  if (allowed === 'operator') return caller.isOperator ? success : 'FORBIDDEN';
  if (!caller.role) return 'NOT_FOUND';
  if (caller.elsewhere && targeted) return targeted === true ? 'NOT_FOUND' : targeted;
  return hasRole(caller.role, allowed) ? success : hidden ? 'NOT_FOUND' : 'FORBIDDEN';
}

/** Each way of replacing one string in the value. */
function* spoilt(value: unknown, text: string): Generator<unknown> {
  if (typeof value === 'string') yield text;
  if (typeof value !== 'object' || value === null) return;
  for (const [key, child] of Object.entries(value)) {
    for (const other of spoilt(child, text))
      yield Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: other });
  }
}

test('the table lists exactly the operations of the schema', () => {
  expect(Object.keys(operations).sort()).toEqual([...fields.keys()].sort());
});

describe.each(Object.entries(operations))('%s', (name, operation) => {
  test('answers each caller as their access says', async () => {
    const got: Record<string, unknown> = {};
    const wanted: Record<string, unknown> = {};
    for (const caller of callers.filter(({ options }) => !(operation.keysOnly && options.cookie))) {
      const { outcome, text } = await call(
        name,
        (await operation.args?.(sceneFor(caller.person, caller.person && caller.options))) ?? {},
        caller.options,
      );
      got[caller.label] = outcome;
      wanted[caller.label] = expected(operation, caller);
      // Signing in, or holding a link, is a way into the workspace for anyone.
      if (caller.elsewhere && (operation.allowed !== 'anyone' || !operation.args)) {
        expect([MARK, ...homeIds].filter((secret) => text.includes(secret))).toEqual([]);
      }
    }
    expect(got).toEqual(wanted);
  });

  test('has a coded answer to a NUL or a malformed id in any argument', async () => {
    const args = (await operation.args?.(sceneFor())) ?? {};
    const textual = fields.get(name)!.field.args.filter(({ type }) => /^(String|ID)$/.test(String(type)));
    const options = operation.sessionOnly ? { cookie: people.owner.cookie } : {};
    for (const text of ['a\0b', 'not an id', '\ud800']) {
      for (const variant of [
        ...spoilt(args, text),
        ...textual.map((arg) => ({ ...args, [arg.name]: text })),
      ]) {
        // A changed password would lock the later tests out.
        if ((variant as any).input?.newPassword === 'not an id') continue;
        const { outcome } = await call(name, variant as object, options);
        expect({ variant, outcome }).toEqual({ variant, outcome: expect.not.stringMatching(/^INTERNAL/) });
        expect(outcome).toBeDefined();
      }
    }
  });
});
