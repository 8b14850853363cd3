import type { Role } from '@forge/domain';
import { GqlError } from './graphql';
import type { Stack } from './stack';

export const PASSWORD = 'a password for tests';
export const OPERATOR_EMAIL = 'operator@example.test';

export interface Person {
  email: string;
  userId: string;
  /** An API key at their role. */
  key: string;
  /** A `Cookie` header for their session. */
  cookie: string;
}

interface OtherWorkspace {
  id: string;
  /** An owner who is in no other workspace. */
  owner: Person;
  /** The operator's key for it. */
  operatorKey: string;
}

const CREATE_KEY = `mutation ($role: Role!) { createApiKey(input: { label: "tests", role: $role }) { key } }`;

/** Runs a mutation that signs in, and returns its data with the cookie that it set. */
export async function withCookie(url: string, query: string, variables: object, cookie?: string) {
  const response = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(cookie && { cookie }) },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = (await response.json()) as any;
  if (errors) throw new GqlError(errors[0].message, errors[0].extensions, response.status);
  const setCookie = response.headers.get('set-cookie') ?? '';
  return { data, setCookie, cookie: setCookie.split(';')[0]! };
}

export function signIn(stack: Stack, email: string, password = PASSWORD, url = stack.url) {
  const query = `mutation ($input: SignInInput!) { signIn(input: $input) { user { id } } }`;
  return withCookie(url, query, { input: { email, password } });
}

/** Returns the token of the link, which is not mailed. */
export async function invite(
  stack: Stack,
  email: string,
  role: Role,
  key = stack.operatorKey,
): Promise<string> {
  const query = `mutation ($input: CreateInvitationInput!) { createInvitation(input: $input) { url } }`;
  const { createInvitation } = await stack.gql(query, { input: { email, role, mail: false } }, { key });
  return new URL(createInvitation.url).hash.slice(1);
}

export function accept(
  stack: Pick<Stack, 'url'>,
  input: { token: string; name?: string; password?: string },
  cookie?: string,
) {
  const query = `mutation ($input: AcceptInvitationInput!) {
    acceptInvitation(input: $input) { user { id } workspace { id role } }
  }`;
  return withCookie(stack.url, query, { input }, cookie);
}

/** Invites `<label>@example.test` to the default workspace, or to that of `inviterKey`, and accepts. */
export async function addPerson(
  stack: Stack,
  role: Role,
  label: string = role,
  inviterKey?: string,
): Promise<Person> {
  const email = `${label}@example.test`;
  const token = await invite(stack, email, role, inviterKey);
  const { data, cookie } = await accept(stack, { token, name: label, password: PASSWORD });
  const { user, workspace } = data.acceptInvitation;
  const headers = { 'x-forge-workspace': workspace.id };
  const { createApiKey } = await stack.gql(CREATE_KEY, { role }, { cookie, headers });
  return { email, userId: user.id, key: createApiKey.key, cookie };
}

/** Signs the operator in, completing the set-up if that has not been done. */
export async function operator(stack: Stack): Promise<Person> {
  const input = {
    token: stack.setupLink.split('#')[1],
    name: 'operator',
    email: OPERATOR_EMAIL,
    password: PASSWORD,
  };
  const setUp = `mutation ($input: CompleteSetupInput!) { signIn: completeSetup(input: $input) { user { id } } }`;
  const { setupRequired } = await stack.gql('{ setupRequired }');
  const { data, cookie } = await (setupRequired
    ? withCookie(stack.url, setUp, { input })
    : signIn(stack, OPERATOR_EMAIL));
  return { email: OPERATOR_EMAIL, userId: data.signIn.user.id, key: stack.operatorKey, cookie };
}

/** A second workspace, owned by `<label>@example.test` and by the operator. It completes the set-up. */
export async function addWorkspace(stack: Stack, label = 'outsider'): Promise<OtherWorkspace> {
  const { cookie } = await operator(stack);
  const create = `mutation ($name: String!) { createWorkspace(name: $name) { id } }`;
  const { id } = (await stack.gql(create, { name: label })).createWorkspace;
  const headers = { 'x-forge-workspace': id };
  const operatorKey = (await stack.gql(CREATE_KEY, { role: 'owner' }, { cookie, headers })).createApiKey.key;
  return { id, operatorKey, owner: await addPerson(stack, 'owner', label, operatorKey) };
}
