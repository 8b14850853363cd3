import { mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { FaultPoint } from '@forge/services';
import type { Stack } from './stack';
import { until } from './until';

const WAITING_FOR_LOCK = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;

/** Holds whatever reaches the point in this workspace, in any of the stack's processes, until `release`. */
export function hold(stack: Stack, point: FaultPoint, workspaceId: string) {
  const folder = join(stack.env.FORGE_FAULT_POINTS!, `${point}-${workspaceId}`);
  mkdirSync(folder, { recursive: true });
  const count = () => readdirSync(folder).length;
  return {
    count,
    reached: () => until(() => count() > 0),
    release: () => renameSync(folder, `${folder}-released-${performance.now()}`),
  };
}

/** Holds the first request at the point until each of the others has reached it too, or waits for a lock. */
export async function overlap<T>(
  stack: Stack,
  point: FaultPoint,
  workspaceId: string,
  [first, ...others]: (() => Promise<T>)[],
): Promise<PromiseSettledResult<T>[]> {
  const held = hold(stack, point, workspaceId);
  const results = [Promise.allSettled([first!()])];
  try {
    await held.reached();
    results.push(Promise.allSettled(others.map((send) => send())));
    await until(async () => held.count() + (await stack.sql(WAITING_FOR_LOCK)).length > others.length);
  } finally {
    held.release();
  }
  return (await Promise.all(results)).flat();
}

/** The values, or the first failure. */
export function valuesOf<T>(results: PromiseSettledResult<T>[]): T[] {
  return results.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}
