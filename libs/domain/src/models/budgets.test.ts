import { validateDefinitions } from '../definitions';
import { type BudgetStanding, isWarningDue, nextReset, whyOverBudget } from './budgets';

const budget: BudgetStanding = {
  ...{ id: '1', name: 'support', per: 'day', capUsd: 0.7, spentUsd: 0, reservedUsd: 0, warned: false },
  resetsAt: new Date('2027-01-01T00:00Z'),
};

it.each([
  ['day', '2026-12-31T23:59:59.999Z', '2027-01-01'],
  ['day', '2027-01-01T00:00:00.000Z', '2027-01-02'],
  ['day', '2027-03-14T23:30:00-08:00', '2027-03-16'],
  ['month', '2027-01-31T12:00:00Z', '2027-02-01'],
  ['month', '2028-02-29T12:00:00Z', '2028-03-01'],
  ['month', '2026-12-01T00:00:00Z', '2027-01-01'],
] as const)('ends the %s of %s at midnight UTC', (per, at, next) => {
  expect(nextReset(per, new Date(at)).toISOString()).toBe(`${next}T00:00:00.000Z`);
});

it('warns from exactly 80%, and once', () => {
  expect([0.5599, 0.56, 2].map((spent) => isWarningDue(budget, spent))).toEqual([false, true, true]);
  expect(isWarningDue({ ...budget, warned: true }, 2)).toBe(false);
});

it('says which budget refuses, when it resets, and whether that will help', () => {
  expect(whyOverBudget(budget, 0.02)).toBe(
    'The budget support ($0.70 a day) has no room for the next model call, which can cost up to $0.02. ' +
      'It resets on 2027-01-01 at 00:00 UTC. Try again then, or ask an admin to raise it.',
  );
  expect(whyOverBudget(budget, 1)).toContain('Even then the call would not fit');
});

it.each([
  ['spendUsd: 0\nper: day', 'spendUsd'],
  ['spendUsd: 5\nper: week', 'per'],
  ['spendUsd: 5\nper: day\nof: []', 'of'],
  ['spendUsd: 5\nper: day\nof: nobody', 'of[0]'],
  ['spendUsd: 5\nper: day\nnotify: [{ to: ada@example.com, on: failed }]', 'notify[0].on'],
])('refuses %j', (fields, field) => {
  const files = [{ path: 'a.yaml', text: `kind: budget\nname: a\n${fields}\n` }];
  expect(validateDefinitions(files, () => new Map()).problems).toMatchObject([{ severity: 'error', field }]);
});
