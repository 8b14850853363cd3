import { repairRuns } from './activities';

/** Started by a schedule. Mends whatever a crash left between Postgres and Temporal. */
export async function sweep(): Promise<void> {
  await repairRuns();
}
