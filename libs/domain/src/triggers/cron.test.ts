import fc from 'fast-check';
import { ValueError } from '../values/value-error';
import { parseCron } from './cron';
import { describeTiming } from './words';

test.each([
  ['0 9 * JAN-mar Mon,WED', '0 9 * 1-3 1,3'],
  ['  0\t9  *  *  friday ', '0 9 * * 5'],
  ['00 09 * * fri-sun', '0 9 * * 5-7'],
  ['@DAILY', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
])('%j reads as %j', (written, text) => {
  expect(parseCron(written).text).toBe(text);
});

test('0 and 7 are both Sunday, and steps count from the start of their range', () => {
  expect(parseCron('0 0 * * 7').weekdays).toEqual([0]);
  expect(parseCron('10-50/15 */7 */10 * 0,7')).toMatchObject({
    minutes: [10, 25, 40],
    hours: [0, 7, 14, 21],
    days: [1, 11, 21, 31],
    weekdays: [0],
  });
});

test.each([
  ['0 0 13 * 5', true],
  ['0 0 13 * *', false],
  ['0 0 */2 * 5', false],
  ['0 0 1-31 * 5', true],
])('in %s, either kind of day is enough: %s', (cron, eitherDay) => {
  expect(parseCron(cron).eitherDay).toBe(eitherDay);
});

test.each([
  ['0 0 12 * * *', /Seconds and years are not taken/],
  ['0 12 * *', /five fields/],
  ['0 12 ? * MON', /write \* for any/],
  ['0 12 L * *', /other schedulers/],
  ['0 12 15W * *', /other schedulers/],
  ['0 12 * * MON#2', /other schedulers/],
  ['H * * * *', /other schedulers/],
  ['5/15 * * * *', /write 5-59\/15/],
  ['*/90 * * * *', /use "every"/],
  ['0 22-2 * * *', /write 22-23,0-2/],
  ['0 24 * * *', /not an hour from 0 to 23/],
  ['0 0 30 feb *', /never fire/],
  ['@every 5m', /use "every"/],
  ['@reboot', /write one of/],
  ['CRON_TZ=UTC 0 0 * * *', /"timezone"/],
])('%s is refused', (cron, message) => {
  expect(() => parseCron(cron)).toThrow(message);
});

test('any text is refused with a message, or reads the same once it is written in numbers', () => {
  const item = fc.constantFrom(
    ...'* */2 */0 1 5 7 12 1-5 2-12/3 1,2 may SUN sat-sun ? - / , 1- 1e1 -1'.split(' '),
  );
  const usual = fc.oneof({ arbitrary: fc.constantFrom('*', '2', '1-5'), weight: 2 }, item);
  let read = 0;
  fc.assert(
    fc.property(
      fc.oneof(
        fc.string(),
        fc.array(usual, { minLength: 5, maxLength: 5 }).map((fields) => fields.join(' ')),
      ),
      (text) => {
        let cron;
        try {
          cron = parseCron(text);
        } catch (error) {
          return void expect(error).toBeInstanceOf(ValueError);
        }
        read += 1;
        expect(parseCron(cron.text)).toEqual(cron);
        expect(describeTiming({ cron: text })).toMatch(/\(UTC\)$/);
      },
    ),
    { seed: 20261226, numRuns: 600 },
  );
  expect(read).toBeGreaterThan(50);
});

test.each([
  [{ cron: '30 2 * * *', timezone: 'America/New_York' }, 'At 02:30, every day (America/New_York)'],
  [{ cron: '0 9 * * mon-fri' }, 'At 09:00, Monday through Friday (UTC)'],
  [{ cron: '0 0 13 * 5' }, 'At 00:00, on day 13 of the month, and on Friday (UTC)'],
  [{ every: '1h' }, 'Every hour'],
  [{ every: '26h30m' }, 'Every 1 day 2 hours 30 minutes'],
])('%j in words', (timing, words) => {
  expect(describeTiming(timing)).toBe(words);
});
