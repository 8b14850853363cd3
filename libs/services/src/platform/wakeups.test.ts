import { topics } from './topics';
import { Wakeups } from './wakeups';

afterEach(() => jest.useRealTimers());

test("wake-ups in a burst wait for each other, and a run's end waits for none", async () => {
  jest.useFakeTimers();
  const sent: string[][] = [];
  const query = async ({ values }: any) => (sent.push(values[1]), { rows: [] });
  const wakeups = new Wakeups(
    { manager: { dataSource: { driver: { master: { query } } } } } as any,
    {} as any,
    console as any,
  );
  const notify = (topic: string) => (wakeups.notify(topic), jest.advanceTimersByTimeAsync(0));

  for (const id of ['a', 'b', 'c']) await notify(topics.run(id));
  expect(sent).toEqual([['run:a']]);
  await notify(topics.runEnd('c'));
  expect(sent).toEqual([['run:a'], ['run:b', 'run:c', 'run-end:c']]);
});
