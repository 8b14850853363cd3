import type { Stack } from './stack';

/** Temporal suggests continuing as new at 4 MB of history as well as at 4,096 events, and this is quicker. */
export async function crowdHistory({ temporal }: Stack, runId: string): Promise<void> {
  for (let count = 0; count < 3; count++) {
    await temporal.workflow.getHandle(runId).signal('padding', ' '.repeat(1_500_000));
  }
}

export async function continuedAsNew({ temporal }: Stack, id: string): Promise<boolean> {
  const { raw, runId } = await temporal.workflow.getHandle(id).describe();
  return raw.workflowExecutionInfo?.firstRunId !== runId;
}
