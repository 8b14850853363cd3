import { downtimeSince, outagesBetween } from './downtime';

const NOW = 1000;

test.each<[string, [number, number][], number, number]>([
  ['up all along, however long the slot has waited', [[0, 998]], 100, 0],
  ['never up', [], 100, 900],
  ['down until a while after the slot', [[400, 999]], 100, 300],
  ['down only before the slot', [[400, 999]], 500, 0],
  ['down since before the slot, and still', [[0, 50]], 100, 900],
  [
    'a restart within the allowance',
    [
      [0, 120],
      [150, 1000],
    ],
    100,
    0,
  ],
  [
    'two outages after the slot',
    [
      [600, 1000],
      [0, 200],
      [300, 560],
    ],
    100,
    140,
  ],
  [
    'periods that two workers began at once',
    [
      [0, 900],
      [1, 20],
      [905, 1000],
    ],
    100,
    0,
  ],
])('downtime: %s', (_, uptime, slot, seconds) => {
  const periods = uptime.map(([since, until]) => ({ since: since * 1000, until: until * 1000 }));
  expect(downtimeSince(outagesBetween(periods, NOW * 1000), slot * 1000)).toBe(seconds * 1000);
});
