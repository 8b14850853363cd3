import { Client } from 'pg';
import type { Stack, WorkerHandle } from '../support/stack';
import { until } from '../support/until';

const ROOT = 'SELECT FROM runs WHERE id = (SELECT root_id FROM runs WHERE id = $1)';

/**
 * Freezes the worker for good as it takes the run's lock, with its sockets open. It is cleared away only once Forge has
 * freed that lock by itself. `gone` gives the time at which it froze, which can be 20 s after this call.
 */
export async function vanishWithLock(
  stack: Stack,
  worker: WorkerHandle,
  runId: string,
): Promise<{ gone: Promise<number> }> {
  const holder = new Client({ connectionString: stack.database.url });
  await holder.connect();
  await holder.query('BEGIN');
  await holder.query(`${ROOT} FOR NO KEY UPDATE`, [runId]);
  const { pid } = (await holder.query('SELECT pg_backend_pid() AS pid')).rows[0];
  const finds = (text: string, value: unknown) => stack.database.finds(text, [value]);

  const vanish = async () => {
    // A model that hangs gives the worker nothing to write, and it then vanishes with no lock.
    const isQueued = () => finds('SELECT FROM pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid))', pid);
    await until(isQueued, { timeoutMs: 20_000 }).catch(() => {});
    await worker.kill('SIGSTOP');
    const frozenAt = Date.now();
    await holder.end();
    const isFree = async () =>
      (await finds(`${ROOT} FOR NO KEY UPDATE SKIP LOCKED`, runId)) ||
      finds(`${ROOT} AND ended_at IS NOT NULL`, runId);
    await until(isFree, { timeoutMs: 180_000 });
    await worker.kill('SIGKILL');
    return frozenAt;
  };
  return { gone: vanish() };
}
