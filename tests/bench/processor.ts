import { readFileSync } from 'node:fs';
import { runningProcess } from '@forge/host';
import { serviceSettings } from '../support/services';

const TICK_MS = 10;

/** Of a process and all that it started, ended or not, as Linux counts it. */
function processorMs(pid: number): number {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ');
    const own = fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * TICK_MS, 0);
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    return children.reduce((sum, child) => sum + processorMs(Number(child)), own);
  } catch {
    // It has just ended.
    return 0;
  }
}

/** The processor time that each of these, the embedded services and this process spend on the work. */
export async function processorTime(
  pids: Record<string, number>,
  work: () => Promise<unknown>,
): Promise<Record<string, number>> {
  const embedded = (name: string) => runningProcess(serviceSettings().FORGE_HOME!, name)?.pid ?? 0;
  const all = Object.entries({ Temporal: embedded('temporal'), Postgres: embedded('postgres'), ...pids });
  const [before, own] = [all.map(([, pid]) => processorMs(pid)), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(own);
  return {
    ...Object.fromEntries(all.map(([name, pid], index) => [name, processorMs(pid) - before[index]!])),
    Load: (user + system) / 1000,
  };
}
