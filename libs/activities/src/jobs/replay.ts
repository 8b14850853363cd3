import { formatDuration, LIMITS, stopOfReplay } from '@forge/domain';
import {
  closeReplayCase,
  compareReplayCase,
  couldNotReplay,
  findPendingCase,
  findUnderWaySince,
  nextReplayCases,
  startReplayCase,
  stopReplayedRun,
} from '@forge/services';
import { UNEXPLAINED } from '../failures';
import { ENDED } from '../harness';
import { AGAIN, type Job } from './job';

/** Nothing wakes a case whose real run is deleted meanwhile. */
const LOOK_AGAIN_MS = 15_000;

/** Each case is an ordinary run that follows a real run's record, with which it is compared once it has ended. */
export const replay: Job = {
  next: nextReplayCases,

  async advance(platform, { id, item }) {
    const found = await findPendingCase(platform, id, item);
    if (!found) return ENDED;
    const { runId } = found.pending;
    if (runId === null) return startReplayCase(platform, found).then(() => AGAIN);

    const since = await findUnderWaySince(platform, runId);
    if (!since) return compareReplayCase(platform, found, runId).then(() => ENDED);
    const forMs = since.getTime() + LIMITS.defaultCaseMs - Date.now();
    if (forMs > 0) return { kind: 'wait', key: runId, forMs: Math.min(forMs, LOOK_AGAIN_MS) };
    const stop = stopOfReplay(
      `could not be followed to the end within ${formatDuration(LIMITS.defaultCaseMs)}`,
    );
    await stopReplayedRun(platform, found.replay, runId, stop);
    return AGAIN;
  },

  // No failure of a case would pass, so the first is its outcome.
  async note(platform, { id, item }, error) {
    const found = await findPendingCase(platform, id, item);
    if (found) await closeReplayCase(platform, found, [couldNotReplay(error)]);
  },

  giveUp: (platform, ref) => replay.note(platform, ref, UNEXPLAINED),
};
