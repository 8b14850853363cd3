import { isEarlier, latestByVersion } from './comparing';

const result = (version: number, day: number, fields: object = {}) => ({
  target: 'main',
  evaluation: 'checks',
  version,
  createdAt: `2026-01-0${day}T00:00:00.000Z`,
  cappedCases: 0,
  scores: [],
  ...fields,
});

it('compares by version, even if the earlier one ran later, and then by time', () => {
  expect([isEarlier(result(1, 2), result(2, 1)), isEarlier(result(2, 1), result(1, 2))]).toEqual([
    true,
    false,
  ]);
  expect([isEarlier(result(1, 1), result(1, 2)), isEarlier(result(1, 2), result(1, 1))]).toEqual([
    true,
    false,
  ]);
});

it("plots each version's newest result that was neither capped, cancelled nor another evaluation's", () => {
  const [one, two] = [result(1, 2), result(2, 4)];
  const results = [
    result(2, 6, { cappedCases: 1 }),
    result(3, 5, { scores: null }),
    two,
    result(1, 3, { evaluation: 'other' }),
    one,
    result(1, 1),
  ];
  expect(latestByVersion(results)).toEqual([one, two]);
});
