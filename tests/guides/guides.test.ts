import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/build';
import { type ModelServer, startModelServer } from '../support/model-server';
import { until } from '../support/until';
import { connectModel, shopModel } from './model';
import { isShown } from './page';
import { Reader } from './reader';

// One reader goes through the guides in their order, on one installation.

let reader: Reader;
let model: ModelServer;

beforeAll(async () => {
  model = await startModelServer(shopModel);
  reader = await Reader.arrive({ FORGE_WORKER_TIMEOUT: '5', FORGE_DRAIN_TIMEOUT: '1' });
  await reader.follow('set-up');
}, 300_000);
afterAll(() => Promise.all([reader?.leave(), model?.close()]));

test('every guide is followed here', () => {
  const followed = ['set-up', 'first-agent', 'payment', 'oauth-webhook', 'production'];
  const pages = readdirSync(join(ROOT, 'docs/guides')).map((file) => file.replace('.md', ''));
  expect(pages.sort()).toEqual(followed.sort());
});

test.each([
  ['a: works\nb: works', 'a:   works\nnote\nb: works\n', true],
  ['a: works\nb: works', 'b: works\na: works\n', false],
  ['… $65 (paid)?', 'id  step  $65 (paid)?\n', true],
  ['Refunded $65', 'Refunded $650\n', false],
  ['a … b', 'a\nb\n', false],
])('%j is held against the output %j', (shows, output, expected) => {
  expect(isShown(shows, output)).toBe(expected);
});

test('the first agent answers from the policy', async () => {
  await reader.follow('first-agent', {
    'connect-model': () => connectModel(reader, model.url, { id: 'small' }),
  });
  expect(model.requests.at(-1)?.system).toContain('homeware shop');
});

test('the payment is made once, though the worker is killed', async () => {
  const worker = reader.forge.pidOf('worker');
  await reader.follow('payment');
  expect(reader.forge.pidOf('worker')).not.toBe(worker);
  expect(await reader.ledger()).toEqual(['Refunded $65 for order 1002']);
});

test('a webhook starts a run that calls the API by OAuth, and its repeat does not', async () => {
  const before = await reader.ledger();
  await reader.follow('oauth-webhook');
  expect(await reader.ledger()).toHaveLength(before.length + 3);
});

test('a change is replayed and published, a colleague signs on, and a backup is restored', async () => {
  const before = await reader.ledger();
  await reader.follow('production', { 'forge members list': () => reader.signOn() });
  // The replay sent nothing.
  expect(await reader.ledger()).toEqual([...before, 'Refunded $179 for order 1007']);
});

test('the example of an exchange releases what it reserved when its approval is rejected', async () => {
  // As text, so that the shop's port is replaced.
  const example = readFileSync(join(ROOT, 'examples/exchange.yaml'), 'utf8');
  const before = (await reader.ledger()).length;
  await reader.type(`forge apply - <<'END'\n${example}END\nforge run exchange`);
  await reader.type('forge approvals list', '… Send a new Blender for order 1004?');
  await reader.type('forge approvals reject ID');
  await until(async () => (await reader.ledger()).length === before + 2);
  expect((await reader.ledger()).slice(before)).toEqual([
    'Reserved a replacement for order 1004',
    'Released the replacement for order 1004',
  ]);
});
