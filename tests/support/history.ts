import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import type { Stack } from './stack';
import { until } from './until';

/** Temporal suggests continuing as new at 4 MB of history as well as at 4,096 events, and this is quicker. */
export async function crowdHistory({ temporal }: Stack, runId: string): Promise<void> {
  const workflow = temporal.workflow.getHandle(runId);
  for (let count = 0; count < 3; count++) await workflow.signal('padding', ' '.repeat(1_500_000));
  // A signal that comes during a task is not in the size that the next task is told.
  await until(async () => !(await workflow.describe()).raw.pendingWorkflowTask);
  await workflow.signal('padding');
}

export async function continuedAsNew({ temporal }: Stack, id: string): Promise<boolean> {
  const { raw, runId } = await temporal.workflow.getHandle(id).describe();
  return raw.workflowExecutionInfo?.firstRunId !== runId;
}

/** As JSON, without the name of the machine that made it. */
export function portableHistory(history: Parameters<typeof historyToJSON>[0]): object {
  return JSON.parse(historyToJSON(history).replace(/"\d+@[^"]+"/g, '"forge"'));
}

/** The summary of each activity of the run's current execution, such as "Step pay, item 2". */
export async function activitiesOf({ temporal }: Stack, id: string): Promise<string[]> {
  const { events } = await temporal.workflow.getHandle(id).fetchHistory();
  return events!
    .filter((event) => event.activityTaskScheduledEventAttributes && event.userMetadata)
    .map((event) => JSON.parse(Buffer.from(event.userMetadata!.summary!.data!).toString()));
}
