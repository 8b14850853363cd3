import { proxyActivities } from '@temporalio/workflow';

export interface BareActivities {
  ask(prompt: string): Promise<string>;
  post(url: string, body: object): Promise<string>;
  double(n: number): Promise<number>;
}

const { ask, post, double } = proxyActivities<BareActivities>({ startToCloseTimeout: '1m' });

/** The least that Temporal can do for the same job: one activity a step, with its result in the history. */
export async function bare(input: string, steps: number): Promise<string> {
  let previous = input;
  for (let step = 1; step <= steps; step++) previous = await ask(`Step ${step}: ${previous}`);
  return previous;
}

export async function barePosts(url: string, steps: number): Promise<string> {
  let previous = 'begin';
  for (let step = 1; step <= steps; step++) previous = await post(url, { step, previous });
  return previous;
}

/** Gives the sum of the results. */
export async function bareEach(items: number, atOnce: number): Promise<number> {
  let [next, sum] = [0, 0];
  const lane = async () => {
    while (next < items) {
      const doubled = await double(next++);
      sum += doubled;
    }
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
  return sum;
}
