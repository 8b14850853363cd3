import { randomUUID } from 'node:crypto';
import { messageOf } from '@forge/domain';
import { markWorkerAlive, markWorkerGone, type Platform, WORKER_BEAT_MS } from '@forge/services';

/** Lets the console say so when no worker is alive. Returns the function that takes this one off the list. */
export async function announcePresence({ db, log }: Platform): Promise<() => Promise<void>> {
  const id = randomUUID();
  await markWorkerAlive(db.manager, id);
  const beats = setInterval(() => {
    markWorkerAlive(db.manager, id).catch((error: unknown) =>
      log.debug(`Missed a beat: ${messageOf(error)}`),
    );
  }, WORKER_BEAT_MS);
  return () => {
    clearInterval(beats);
    return markWorkerGone(db.manager, id);
  };
}
