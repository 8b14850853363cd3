import { sleep, workflowInfo } from '@temporalio/workflow';
import { fireSchedule } from './activities';

const SOON_MS = 200;
const PATIENCE = 25;

/** Started at each of a schedule's times, and when its queue may move. What it leaves undone, the sweep hands to another. */
export async function fire(scheduleId: string): Promise<void> {
  for (let waits = 0; waits < PATIENCE && !workflowInfo().continueAsNewSuggested;) {
    const verdict = await fireSchedule(scheduleId);
    if (verdict === 'done') return;
    waits = verdict === 'soon' ? waits + 1 : 0;
    if (waits > 0) await sleep(SOON_MS);
  }
}
