import { shareOf } from './share';

test.each<[string, Record<string, number>, number, number]>([
  ['nothing queued', {}, 3, 1],
  ['a few of its own', { mine: 19 }, 3, 1],
  ['a backlog of its own', { mine: 20 }, 5, 1],
  ["another definition's backlog", { other: 1500 }, 4, 1 / 2],
  ['a backlog spread over the workspace', { mine: 5, a: 5, b: 5, c: 5 }, 4, 1 / 4],
])('the share of a run with %s', (_, queued, priorityKey, fairnessWeight) => {
  const share = shareOf('mine', new Map(Object.entries(queued)));
  expect(share).toEqual({ priorityKey, fairnessKey: 'mine', fairnessWeight });
});
