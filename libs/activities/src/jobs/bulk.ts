import { advanceBulk, nextOfBulk, skipNextOfBulk } from '@forge/services';
import { UNEXPLAINED } from '../failures';
import type { Job } from './job';

/** Checks the runs of a bulk operation for its preview, and once that is confirmed, retries or cancels them. */
export const bulk: Job = {
  next: nextOfBulk,
  advance: (platform, { id }, signal) => advanceBulk(platform, id, signal),

  note({ log }, { id }, error) {
    log.warn({ bulkOperationId: id }, `A bulk operation is held up: ${error}`);
    return Promise.resolve();
  },

  giveUp: (platform, { id }) => skipNextOfBulk(platform, id, UNEXPLAINED),
};
