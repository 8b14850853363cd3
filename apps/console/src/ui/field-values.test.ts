import fc from 'fast-check';
import { type Field, fieldsOfSchema, readField, textOf } from './field-values';

test('arguments that nobody touches are sent exactly as they were, whatever the schema says', () => {
  const type = fc.constantFrom('string', 'integer', 'boolean', 'array', undefined);
  const properties = fc.dictionary(fc.constantFrom('a', 'b', 'constructor'), fc.record({ type }));
  const values = fc.dictionary(fc.constantFrom('a', 'b', 'c.d', '__proto__'), fc.jsonValue());
  fc.assert(
    fc.property(properties, values, (properties, values) => {
      const sent = fieldsOfSchema({ properties } as any, values as any)
        .map((field) => [field.name, readField(field, textOf(field)).value])
        .filter(([, value]) => value !== undefined);
      expect(sent).toEqual(Object.entries(values));
    }),
    { seed: 1 },
  );
});

test.each<[Partial<Field>, string, object]>([
  [{ type: 'string' }, '007', { value: '007' }],
  [{ type: 'string', value: 'old' }, '', { value: '' }],
  [{ type: 'string', value: 'card', choices: ['card'] }, '', {}],
  [{ type: 'string', required: true }, '', { problem: 'This needs a value.' }],
  [{ type: 'number' }, ' -2.5 ', { value: -2.5 }],
  [{ type: 'number' }, '1,000', { problem: expect.stringContaining('could mean either') }],
  [{ type: 'number' }, '12,5', { value: 12.5 }],
  [{ type: 'number' }, '12345678901234567891', { value: { numeral: '12345678901234567891' } }],
  [{ type: 'boolean', value: true }, 'false', { value: false }],
  [{ type: 'json' }, '{"a": [1]}', { value: { a: [1] } }],
  [{ type: 'json' }, '{a: 1}', { problem: 'This is not valid JSON.' }],
])('%j reads %j', (field, text, expected) => {
  expect(readField({ name: 'x', type: 'string', required: false, ...field }, text)).toEqual(expected);
});
