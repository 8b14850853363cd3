import type { Platform } from '@forge/services';
import { Context } from '@temporalio/activity';
import { ActivityNotFoundError } from '@temporalio/client';

const RETRY_MS = 1000;
/** Nearly 25 days, which no activity works for. A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface EarlyAnswer {
  readonly isDue: boolean;
  withdraw(): void;
}

/**
 * Gives Temporal `result` as this activity's once `afterMs` have passed, though the activity is still at work. Its
 * next heartbeat then cancels it. Temporal refuses the answer of an activity that it has given to another worker.
 */
export function answerEarly({ temporal }: Platform, afterMs: number, result: unknown): EarlyAnswer {
  const { taskToken } = Context.current().info;
  let isWithdrawn = false;
  const send = (): void => {
    if (isWithdrawn) return;
    answer.isDue = true;
    temporal.activity.complete(taskToken, result).catch((error: unknown) => {
      if (!(error instanceof ActivityNotFoundError)) timer = setTimeout(send, RETRY_MS);
    });
  };
  let timer = afterMs > LONGEST_TIMER_MS ? undefined : setTimeout(send, afterMs);
  const answer = {
    isDue: false,
    withdraw(): void {
      isWithdrawn = true;
      clearTimeout(timer);
    },
  };
  return answer;
}
