import { proxyActivities } from '@temporalio/workflow';

const { ask } = proxyActivities<{ ask(prompt: string): Promise<string> }>({ startToCloseTimeout: '1m' });

/** The least that Temporal can do for the same job: one activity a step, with its result in the history. */
export async function bare(input: string, steps: number): Promise<string> {
  let previous = input;
  for (let step = 1; step <= steps; step++) previous = await ask(`Step ${step}: ${previous}`);
  return previous;
}
