import { coalesce } from './coalesce';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test('a burst runs the work once at its start and once after it, even if the work fails', async () => {
  const work = jest.fn(() => Promise.reject(new Error('unreachable')));
  const ask = coalesce(work, 200);
  for (let count = 0; count < 50; count++) ask();
  await jest.advanceTimersByTimeAsync(199);
  expect(work).toHaveBeenCalledTimes(1);
  await jest.runAllTimersAsync();
  expect(work).toHaveBeenCalledTimes(2);
  ask();
  expect(work).toHaveBeenCalledTimes(3);
});
