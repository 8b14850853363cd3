import type { WorkerHandle } from '../support/stack';
import { until } from '../support/until';
import type { Client } from './client';
import type { Cluster } from './cluster';
import type { ModelEntry, Strike } from './evidence';
import type { Outside } from './outside';
import type { Dice, Wave } from './plan';
import { vanishWithLock } from './vanish';

/** In heartbeat time-outs. Between the two, it thaws once another worker has taken over. */
const FROZEN_FOR = { least: 1.1, most: 2.5 };
/** Side effects gather for this long, carried out and unanswered, before the first strike. */
const GATHER_MS = 1000;
const BETWEEN_STRIKES_MS = 600;

interface Target {
  cluster: Cluster;
  outside: Outside;
  client: Client;
  workerTimeoutMs: number;
}

/** Strikes while a model call is open, and resolves when everything is back. */
export async function strike(target: Target, wave: Wave, dice: Dice): Promise<Strike[]> {
  const { faults } = wave;
  const { cluster, outside, client } = target;
  const hold = await outside.hold(wave);
  await client.pause(GATHER_MS);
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
        underWay.push(stayFrozen(target, caught, record).then(() => caller.kill('SIGCONT')));
        break;
      case 'stopWorker':
        underWay.push(stopGently(faults.includes('vanishWorker') ? other : caller));
        break;
      case 'vanishWorker': {
        const { gone } = await vanishWithLock(cluster.stack, caller, caught.runId);
        underWay.push(gone.then((frozenAt) => void (record.at = frozenAt)));
        break;
      }
      case 'silencePostgres':
        await cluster.silencePostgres();
        break;
      case 'silenceTemporal':
        cluster.silenceTemporal();
        break;
      default:
        kind satisfies never;
    }
  }
  await hold.release();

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

async function stayFrozen(
  { outside, workerTimeoutMs }: Target,
  caught: ModelEntry,
  record: Strike,
): Promise<void> {
  const { log } = outside.model;
  const from = log.lastIndexOf(caught) + 1;
  const isTakeover = ({ runId, place, worker }: ModelEntry) =>
    runId === caught.runId && place === caught.place && worker !== caught.worker;
  await until(
    () => {
      record.takenOver = log.slice(from).some(isTakeover);
      return Date.now() - record.at > FROZEN_FOR[record.takenOver ? 'least' : 'most'] * workerTimeoutMs;
    },
    { timeoutMs: Infinity },
  );
  record.thawedAt = Date.now();
}
