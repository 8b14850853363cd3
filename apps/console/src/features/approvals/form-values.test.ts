import { formProblems } from '@forge/domain';
import fc from 'fast-check';
import { placeProblems } from './form-problems';
import { entriesFor, type Entry, fieldsOf, readForm } from './form-values';

const contact = { properties: { email: { type: 'string', format: 'email' } }, required: ['email'] };
const form = {
  properties: {
    'credit.limit': { type: 'integer', maximum: 5000 },
    note: { type: 'string' },
    urgent: { type: 'boolean' },
    tier: { enum: [1, '1', null] },
    contacts: { type: 'array', items: contact },
    backup: contact,
  },
  required: ['credit.limit'],
};
const fields = fieldsOf(form);
const read = (entries: Entry[], current = {}) => readForm(fields, entries, current);

it('reads back any values that it was given', () => {
  const text = fc.string({ minLength: 1 }).filter((each) => each.trim() !== '');
  const person = fc.record({ email: text });
  const values = fc.record(
    {
      'credit.limit': fc.integer(),
      note: text,
      urgent: fc.boolean(),
      tier: fc.constantFrom(1, '1', null),
      contacts: fc.array(person, { minLength: 1 }),
      backup: person,
    },
    { requiredKeys: ['credit.limit', 'urgent'] },
  );
  fc.assert(
    fc.property(values, (given) => {
      expect(read(entriesFor(fields, given))).toEqual({ values: given, problems: new Map() });
      expect(read(entriesFor(fields, given), given).values).toEqual({});
    }),
    { seed: 1 },
  );
});

it.each([
  [' +1200 ', 1200],
  ['.5', 0.5],
  ['1,200', undefined],
  ['0x10', undefined],
  ['1e999', undefined],
  ['', undefined],
])('reads the number %j as %j', (text, number) => {
  const { values, problems } = read([text]);
  expect([values['credit.limit'], problems.has('credit.limit')]).toEqual([number, number === undefined]);
});

it('never lets an emptied field fall back to its old value', () => {
  const { values, problems } = read(['1', '', false, '', []], {
    note: 'old',
    tier: 1,
    contacts: [{ email: 'a' }],
  });
  expect(values).toMatchObject({ note: '', contacts: [] });
  expect([...problems.keys()]).toEqual(['tier']);
});

it("puts the server's problems at their fields", () => {
  const values = { 'credit.limit': 9000, contacts: [{ email: 'nobody' }, {}], other: 1 };
  const { problems, rest } = placeProblems(fields, entriesFor(fields, values), formProblems(form, values));
  expect(Object.fromEntries(problems)).toEqual({
    'credit.limit': 'This must be at most 5000.',
    'contacts.0.email': 'This must be an email address.',
    'contacts.1.email': 'This must have a value.',
  });
  expect(rest).toEqual([expect.stringContaining('"other"')]);
});
