import { LIMITS } from '@forge/domain';
import { type Answering, answerOf } from './answer';

// As while the database is away: the run cannot be seen at all.
jest.mock('../../../../libs/services/src', () => ({ followReply: () => new Promise(() => undefined) }));

test('a caller is answered before its own time-out, even if nothing is heard of the run', async () => {
  jest.useFakeTimers();
  const follower = { context: { settings: { publicUrl: 'http://forge' } } };
  const answer = answerOf({ run: { id: 'r' }, follower } as Answering);
  await jest.advanceTimersByTimeAsync(LIMITS.completionWaitMs);
  expect((await answer).text).toBe(
    'This is still running, and carries on. The result will be at http://forge/runs/r',
  );
});
