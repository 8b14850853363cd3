import { parseCron } from '@forge/domain';
import fc from 'fast-check';
import { carriedOver, cronOf, FIRST_PRESETS, HOUR_STEPS, MINUTE_STEPS, presetOf } from './presets';

it('writes valid cron, and reads back what it wrote', () => {
  const time = { hour: fc.nat(23), minute: fc.nat(59) };
  const presets = fc.oneof(
    fc.record({ unit: fc.constant('minutes'), step: fc.constantFrom(...MINUTE_STEPS) }),
    fc.record({ unit: fc.constant('hours'), step: fc.constantFrom(...HOUR_STEPS), minute: time.minute }),
    fc.record({ unit: fc.constant('days'), ...time }),
    fc.record({
      unit: fc.constant('weeks'),
      ...time,
      weekdays: fc.subarray([0, 1, 2, 3, 4, 5, 6], { minLength: 1 }),
    }),
    fc.record({ unit: fc.constant('months'), ...time, day: fc.integer({ min: 1, max: 31 }) }),
  );
  fc.assert(
    fc.property(presets, (preset: any) => {
      expect(parseCron(cronOf(preset)).text).toBe(cronOf(preset));
      expect(presetOf(cronOf(preset))).toEqual(preset);
    }),
    { seed: 5 },
  );
});

it.each(['@daily', '0 9 1 * 1', '0 9 * 3 *', '*/7 * * * *', '0 9 * * 1-5', '0 25 * * *', ''])(
  'has no controls for "%s"',
  (cron) => expect(presetOf(cron)).toBeUndefined(),
);

it.each([
  ['30 17 * * *', 'weeks', '30 17 * * 1'],
  ['30 17 * * MON-FRI', 'weeks', '30 17 * * 1,2,3,4,5'],
  ['30 17 * * 2', 'months', '30 17 1 * *'],
  ['30 17 * * *', 'hours', '30 * * * *'],
  ['*/15 * * * *', 'days', '0 9 * * *'],
  ['half typed', 'days', '0 9 * * *'],
])('carries "%s" over to %s', (cron, unit, expected) => {
  expect(
    cronOf(
      carriedOver(
        cron,
        FIRST_PRESETS.find((first) => first.unit === unit)!,
      ),
    ),
  ).toBe(expected);
});
