import type { WorkerHandle } from '../support/stack';
import { until } from '../support/until';
import type { Client } from './client';
import type { Cluster } from './cluster';
import type { ModelEntry, Strike } from './evidence';
import type { Outside } from './outside';
import type { Dice, Wave } from './plan';
import { ORDER_GAP_MS } from './traffic';
import { vanishWithLock } from './vanish';

/** The least is past the heartbeat time-out. Between the two, it thaws once another worker has taken over. */
const FROZEN_MS = { least: 11_000, most: 25_000 };
const BETWEEN_STRIKES_MS = 600;

export interface Target {
  cluster: Cluster;
  outside: Outside;
  client: Client;
}

/** Strikes while a model call is open, and resolves when everything is back. */
export async function strike(target: Target, { faults, orders }: Wave, dice: Dice): Promise<Strike[]> {
  const { cluster, outside, client } = target;
  const hold = outside.hold();
  await client.pause((0.3 + dice('delay') * 0.4) * orders.length * ORDER_GAP_MS);
  hold.catchModelCall();
  const caught = await until(() => (client.signal.throwIfAborted(), hold.caught), { timeoutMs: 180_000 });
  cluster.requireWhole();

  // The worker that made the call is the victim. When both kinds strike, it is frozen and the other is killed.
  const caller = cluster.workers.get(caught.worker)!;
  const other = cluster.stack.workers.find((worker) => worker !== caller)!;
  const strikes: Strike[] = [];
  const underWay: Promise<void>[] = [];
  for (const kind of faults) {
    if (strikes.length > 0) await client.pause(dice(kind) * BETWEEN_STRIKES_MS);
    const record: Strike = { kind, at: Date.now() };
    strikes.push(record);
    switch (kind) {
      case 'killWorker':
        await (faults.includes('freezeWorker') ? other : caller).kill('SIGKILL');
        break;
      case 'killApi':
        await cluster.stack.apis[Math.floor(dice('api') * cluster.stack.apis.length)]!.kill('SIGKILL');
        break;
      case 'killTemporal':
        cluster.killService('temporal');
        break;
      case 'wipeTemporal':
        cluster.wipeTemporal();
        break;
      case 'killPostgres':
        cluster.killService('postgres');
        break;
      case 'freezeWorker':
        await caller.kill('SIGSTOP');
        underWay.push(stayFrozen(outside, caught, record).then(() => caller.kill('SIGCONT')));
        break;
      case 'stopWorker':
        underWay.push(stopGently(faults.includes('vanishWorker') ? other : caller));
        break;
      case 'vanishWorker':
        underWay.push((await vanishWithLock(cluster.stack, caller, caught.runId)).gone);
        break;
      case 'silencePostgres':
        await cluster.silencePostgres();
        break;
      default:
        kind satisfies never;
    }
  }
  hold.release();

  await cluster.servicesBack();
  const workersLost = faults.filter((kind) =>
    ['killWorker', 'stopWorker', 'vanishWorker'].includes(kind),
  ).length;
  await cluster.replenish(Number(faults.includes('killApi')), workersLost);
  await Promise.all(underWay);
  return strikes;
}

async function stopGently(worker: WorkerHandle): Promise<void> {
  await worker.kill('SIGTERM');
  if ((await worker.exited) !== 0) throw new Error('A worker did not stop cleanly on SIGTERM.');
}

async function stayFrozen({ modelLog }: Outside, caught: ModelEntry, record: Strike): Promise<void> {
  const from = modelLog.indexOf(caught) + 1;
  const isTakeover = ({ runId, place, worker }: ModelEntry) =>
    runId === caught.runId && place === caught.place && worker !== caught.worker;
  await until(
    () => {
      record.takenOver = modelLog.slice(from).some(isTakeover);
      return Date.now() - record.at > (record.takenOver ? FROZEN_MS.least : FROZEN_MS.most);
    },
    { timeoutMs: Infinity },
  );
}
