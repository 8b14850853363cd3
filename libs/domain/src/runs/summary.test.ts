import { headlineOf, summarize } from './summary';

const paying = (args: object) => [{ tool: 'billing/pay', args }] as any;

test('an edit comes before the message that it outdates', () => {
  const card = { message: 'Refund $50', previews: paying({ amount: 900 }), firstArgs: { amount: 50 } };
  expect(summarize(card)).toBe('Edited to amount: 900 (was 50). First asked: Refund $50');
  expect(headlineOf(card)).toBe('Edited to amount: 900 (was 50).\n\nFirst asked: Refund $50');
});

test('an edit shows however deep it is, and however long the rest', () => {
  const note = 'x'.repeat(500);
  const card = {
    previews: paying({ note, to: { iban: 'B' }, rush: true }),
    firstArgs: { note, to: { iban: 'A' }, cap: 5 },
  };
  expect(summarize(card)).toMatch(
    /^Edited to to.iban: "B" \(was "A"\), rush: true, cap: removed \(was 5\)\. Call billing/,
  );
});

test('an edit that was taken back is none', () => {
  const card = { message: 'Refund $50', previews: paying({ amount: 50 }), firstArgs: { amount: 50 } };
  expect([summarize(card), headlineOf(card)]).toEqual(['Refund $50', 'Refund $50']);
});

test("a form's values show where they are not its defaults", () => {
  const card = { message: 'Refund $50', previews: [{}], firstValues: { amount: 50, days: 30 } };
  expect(summarize(card, { amount: 900, days: 30 })).toBe(
    'Filled in with amount: 900 (was 50). First asked: Refund $50',
  );
});
