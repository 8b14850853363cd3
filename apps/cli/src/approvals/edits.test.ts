import { parsePair } from '../input/options';
import { applyEdits } from './edits';

const schema = {
  type: 'object',
  properties: {
    order: { type: 'string' },
    amount: { type: 'integer' },
    urgent: { type: 'boolean' },
    note: { anyOf: [{ type: 'string' }, { type: 'null' }] },
    tier: { enum: ['1', '2'] },
    'a.b': { type: 'number' },
    lines: { type: 'array', items: { $ref: '#/$defs/line' } },
  },
  $defs: { line: { type: 'object', properties: { sku: { type: 'string' }, count: { type: 'number' } } } },
};
const args = { order: 'A1', amount: 50, lines: [{ sku: 'x', count: 1 }] };
const edit = (text: string) => applyEdits(args, schema, [parsePair(text)]);

it.each([
  ['order=1002', { order: '1002' }],
  ['order="a"=b', { order: '"a"=b' }],
  ['order=', { order: '' }],
  ['amount=20', { amount: 20 }],
  ['urgent=true', { urgent: true }],
  ['note=12', { note: '12' }],
  ['note=null', { note: null }],
  ['tier=2', { tier: '2' }],
  ['a.b=3', { 'a.b': 3 }],
  ['lines=[]', { lines: [] }],
  ['lines.0.sku=42', { lines: [{ sku: '42', count: 1 }] }],
  ['lines.0.count=42', { lines: [{ sku: 'x', count: 42 }] }],
])('reads %s by the schema', (text, change) => {
  expect(edit(text)).toEqual({ ...args, ...change });
});

it.each([
  ['amount=12,50', 'type number'],
  ['urgent=yes', 'type boolean'],
  ['amuont=5', 'Did you mean "amount"?'],
  ['currency=EUR', 'choose from order, amount'],
  ['lines.1.sku=y', 'no such item'],
  ['order.id=1', 'There is no "order.id"'],
])('refuses %s', (text, message) => {
  expect(() => edit(text)).toThrow(message);
});

it('goes by the old value where the schema says nothing', () => {
  const edits = ['order=7', 'amount=7', 'extra=7', 'label=seven', '__proto__={"a":1}'].map(parsePair);
  const edited = applyEdits({ order: 'A1', amount: 50 }, { type: 'object' }, edits);
  expect(JSON.stringify(edited)).toBe(
    '{"order":"7","amount":7,"extra":7,"label":"seven","__proto__":{"a":1}}',
  );
  expect(() => applyEdits({ amount: 50 }, { type: 'object' }, [['amuont', '5']])).toThrow('Did you mean');
});
