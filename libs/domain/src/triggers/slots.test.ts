import fc from 'fast-check';
import { judgeSlot } from './policy';
import { nextSlots, type Timing } from './slots';

const NEW_YORK = 'America/New_York';

function slots(timing: Timing, after: string, count: number, anchor = after) {
  return nextSlots(timing, new Date(anchor), new Date(after), count).map((at) =>
    at.toISOString().slice(0, 16),
  );
}

test('a daily time that the clocks skip fires once, as much later as they jumped', () => {
  expect(slots({ cron: '30 2 * * *', timezone: NEW_YORK }, '2027-03-13T00:00Z', 3)).toEqual([
    '2027-03-13T07:30',
    '2027-03-14T07:30',
    '2027-03-15T06:30',
  ]);
  expect(slots({ cron: '30 2,3 * * *', timezone: NEW_YORK }, '2027-03-14T00:00Z', 2)).toEqual([
    '2027-03-14T07:30',
    '2027-03-15T06:30',
  ]);
});

test('a daily time that the clocks repeat fires the first time only', () => {
  const timing = { cron: '30 1 * * *', timezone: NEW_YORK };
  expect(slots(timing, '2027-11-07T00:00Z', 2)).toEqual(['2027-11-07T05:30', '2027-11-08T06:30']);
  expect(slots(timing, '2027-11-07T05:45Z', 1)).toEqual(['2027-11-08T06:30']);
});

test('an hourly time keeps its hour through both changes', () => {
  const timing = { cron: '30 * * * *', timezone: NEW_YORK };
  expect(slots(timing, '2027-11-07T05:00Z', 3)).toEqual([
    '2027-11-07T05:30',
    '2027-11-07T06:30',
    '2027-11-07T07:30',
  ]);
  expect(slots(timing, '2027-03-14T06:00Z', 3)).toEqual([
    '2027-03-14T06:30',
    '2027-03-14T07:30',
    '2027-03-14T08:30',
  ]);
});

test('a day of the month or a weekday is enough, and February 29 waits for its year', () => {
  expect(slots({ cron: '0 0 13 * fri' }, '2027-01-05T00:00Z', 3)).toEqual([
    '2027-01-08T00:00',
    '2027-01-13T00:00',
    '2027-01-15T00:00',
  ]);
  expect(slots({ cron: '0 0 29 2 *' }, '2027-01-01T00:00Z', 2)).toEqual([
    '2028-02-29T00:00',
    '2032-02-29T00:00',
  ]);
});

test('an interval counts from its anchor, across midnight and clock changes', () => {
  expect(slots({ every: '7h', timezone: NEW_YORK }, '2027-03-13T20:00Z', 3, '2027-03-13T09:10Z')).toEqual([
    '2027-03-13T23:10',
    '2027-03-14T06:10',
    '2027-03-14T13:10',
  ]);
});

test('a daily time fires once on each day around a clock change, wherever the count starts', () => {
  const changes = fc.constantFrom(
    [NEW_YORK, '2027-03-14'],
    [NEW_YORK, '2027-11-07'],
    ['Europe/Berlin', '2027-03-28'],
    ['America/Santiago', '2027-04-04'],
    ['America/Santiago', '2027-09-05'],
    ['Australia/Lord_Howe', '2027-04-04'],
    ['Australia/Lord_Howe', '2027-10-03'],
  );
  const hours = fc.constantFrom(23, 0, 1, 2, 3, 12);
  fc.assert(
    fc.property(changes, hours, fc.nat(59), ([timezone, day], hour, minute) => {
      const timing = { cron: `${minute} ${hour} * * *`, timezone };
      const from = new Date(Date.parse(day) - 3 * 86_400_000);
      const times = nextSlots(timing, from, from, 6);
      const dayOf = new Intl.DateTimeFormat('en-CA', { timeZone: timezone });
      const days = times.map((at) => Date.parse(dayOf.format(at)) / 86_400_000);
      expect(days.map((each) => each - days[0]!)).toEqual([0, 1, 2, 3, 4, 5]);
      expect(times.slice(0, -1).map((at) => nextSlots(timing, from, at, 1)[0])).toEqual(times.slice(1));
    }),
    { seed: 20261226, numRuns: 150 },
  );
});

test.each([
  [{}, { lateMs: 30_000 }, 'queued'],
  [{}, { lateMs: 30_001 }, 'missed'],
  [{}, { lateMs: 3600_000, isLatest: true }, 'queued'],
  [{}, { lateMs: 3600_001, isLatest: true }, 'missed'],
  [{ catchUp: 'never' }, { lateMs: 30_001, isLatest: true }, 'missed'],
  [{ catchUp: '10s' }, { lateMs: 29_000 }, 'queued'],
  [{ catchUp: '2h' }, { lateMs: 7200_000 }, 'queued'],
  [{ catchUp: '2h' }, { lateMs: 7200_001 }, 'missed'],
  [{ catchUp: 'always' }, { lateMs: 1e12 }, 'queued'],
  [{ overlap: 'skip' }, { busy: true }, 'skipped'],
  [{ overlap: 'queue' }, { busy: true }, 'queued'],
  [{ overlap: 'queue' }, { queued: 10_000 }, 'skipped'],
] as const)('with %j, a slot with %j is %s', (policy, facts, status) => {
  expect(judgeSlot(policy, { lateMs: 0, isLatest: false, busy: false, queued: 0, ...facts }).status).toBe(
    status,
  );
});
