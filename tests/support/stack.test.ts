import { isApiReady } from '@forge/host';
import { type Stack, startStack } from './stack';

let stack: Stack;

beforeAll(async () => {
  stack = await startStack({ apis: 2, workers: 0 });
});
afterAll(() => stack.stop());

it('gives two APIs on one database one operator and one set-up link', async () => {
  const query = '{ viewer { __typename } }';
  for (const { url } of stack.apis)
    expect(await stack.gql(query, {}, { url })).toHaveProperty('viewer.__typename');
  expect(new Set(stack.apis.map(({ url }) => url)).size).toBe(2);
  expect(stack.setupLink).toContain(stack.url);
});

it('brings a killed API back at the same address', async () => {
  await stack.apis[0]!.kill('SIGKILL');
  expect(await isApiReady(stack.url)).toBe(false);
  expect((await stack.startApi()).url).toBe(stack.url);
});
