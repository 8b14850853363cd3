import {
  askNamespaceId,
  endStaleWorkflows,
  markUp,
  type Namespace,
  needsEarlySweep,
  type Platform,
  readNamespaces,
  repeatChore,
  setRebuilding,
  takeUpNamespace,
  WORKER_BEAT_MS,
} from '@forge/services';
import { createSweep, setSweepInterval, sweepNow } from './sweep-schedule';

const MOVED =
  'Another worker has moved this database to a different Temporal. Stop this one, and give it the same settings.';

/**
 * The sweep repairs everything else, but is itself a schedule in Temporal. So each worker watches, from outside, that
 * Temporal is the one that it was and still has the sweep. Call this before taking any work.
 */
export async function watchTemporal(platform: Platform, signal: AbortSignal): Promise<void> {
  let id = await look(platform);
  repeatChore(platform, signal, {
    name: 'check on Temporal',
    everyMs: WORKER_BEAT_MS,
    waitsFirst: true,
    run: async () => (id = await look(platform, id)),
  });
}

/** Returns the namespace's id. `lastId` is what the look before returned. */
async function look(platform: Platform, lastId?: string): Promise<string> {
  const { manager } = platform.db;
  const id = await askNamespaceId(platform);
  const known = await readNamespaces(manager);
  const own = known.find((namespace) => namespace.id === id);
  if (!own?.inUse) {
    // Two workers that differ would otherwise take the runs from each other in turns.
    if (id === lastId && known.some(({ inUse }) => inUse)) throw new Error(MOVED);
    if (known.length > 0)
      platform.log.warn("Temporal lacks this database's workflows, so its runs will be resumed");
    if (own) await endStaleWorkflows(platform, own.now);
    await takeUpNamespace(platform, id);
  }
  await markUp(manager);

  let rebuilding = own?.inUse ? own.rebuilding : known.length > 0;
  if (id !== lastId || rebuilding || isSweepOverdue(platform, own)) {
    const wasMissing = await createSweep(platform);
    if (!wasMissing && id !== lastId) await setSweepInterval(platform);
    // Whatever took the sweep may have taken more.
    if (wasMissing && own?.sweptAt) await setRebuilding(manager, id, (rebuilding = true));
  }
  if (rebuilding || (await needsEarlySweep(manager))) await sweepNow(platform);
  return id;
}

function isSweepOverdue({ settings }: Platform, namespace: Namespace | undefined): boolean {
  if (!namespace?.sweptAt) return true;
  return namespace.now.getTime() - namespace.sweptAt.getTime() > 2 * settings.sweepIntervalMs;
}
