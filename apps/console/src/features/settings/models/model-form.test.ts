import type { ModelDefinition } from '@forge/domain';
import { documentOf, faultsOf, valuesOf } from './model-form';

const plain: ModelDefinition = { kind: 'model', name: 'main', provider: 'eu', id: 'big' };
const full: ModelDefinition = {
  ...plain,
  description: 'For refunds',
  toolCalling: false,
  price: { input: 1, cachedInput: 0, cacheWrite: 2, output: 3, tiers: [{ above: 9, input: 4, output: 5 }] },
  contextWindow: 1000,
  maxOutputTokens: 100,
  params: { temperature: 0, topP: 0.5, reasoningEffort: 'low' },
  fallback: ['b', 'a'],
  limits: { concurrency: 2, requestsPerMinute: 60 },
};

test.each([plain, full])('a model that is opened and saved stays as it was', (model) => {
  expect(documentOf(valuesOf(model), model)).toEqual(model);
});

test('an embedding model drops what only a chat model takes', () => {
  const saved = documentOf({ ...valuesOf(full), type: 'embedding' }, full);
  expect(saved).toEqual({ ...full, type: 'embedding', params: undefined, fallback: undefined });
});

test('a price for the cache is not dropped for want of the other two', () => {
  const values = valuesOf(plain);
  expect(Object.keys(faultsOf({ ...values, price: { ...values.price, cachedInput: 1 } }))).toEqual([
    'price.input',
    'price.output',
  ]);
});

test('a decimal comma is read as a point, and what is no number is refused', () => {
  const values = {
    ...valuesOf(plain),
    price: { input: '0,5', cachedInput: ' ', cacheWrite: '', output: '2' },
  };
  expect(documentOf(values, plain).price).toEqual({ input: 0.5, output: 2 });
  expect(faultsOf({ ...values, price: { ...values.price, output: '1,000' } })).toHaveProperty([
    'price.output',
  ]);
});
