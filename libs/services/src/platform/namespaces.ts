import type { EntityManager } from 'typeorm';
import { takeLock } from './locks';
import type { Platform } from './platform';
import { runSql } from './sql';

// A namespace gets an id when it is made. So an id other than the one in use means that Temporal has lost its data, or
// is another server, and in either case that the workflows of this database are not there.

export interface Namespace {
  id: string;
  inUse: boolean;
  /** The sweep has yet to make the workflows and schedules again. */
  rebuilding: boolean;
  sweptAt: Date | null;
  now: Date;
}

export async function askNamespaceId({ temporal, settings }: Platform, withinMs = 10_000): Promise<string> {
  const { namespaceInfo } = await temporal.withDeadline(Date.now() + withinMs, () =>
    temporal.workflowService.describeNamespace({ namespace: settings.temporal.namespace }),
  );
  return namespaceInfo?.id ?? '';
}

/** All that this database has been used with. */
export function readNamespaces(manager: EntityManager): Promise<Namespace[]> {
  return runSql(
    manager,
    'SELECT id, in_use AS "inUse", recovering AS rebuilding, swept_at AS "sweptAt", now() FROM temporal_namespaces',
  );
}

/** Whether the open runs have their workflows in that namespace, or without an id, in the one that is in use. */
export function isRebuilt(known: Namespace[], id?: string | null): boolean {
  const current = known.find(({ inUse }) => inUse);
  return current ? !current.rebuilding && current.id === (id ?? current.id) : known.length === 0;
}

/** A database's first namespace has nothing to rebuild. */
export function takeUpNamespace({ db }: Platform, id: string): Promise<void> {
  return db.transaction(async (manager) => {
    await takeLock(manager, 'namespaces');
    await runSql(manager, 'UPDATE temporal_namespaces SET in_use = false WHERE id <> $1', [id]);
    await runSql(
      manager,
      `INSERT INTO temporal_namespaces AS n (id, in_use, recovering) VALUES ($1, true, EXISTS (SELECT FROM temporal_namespaces))
       ON CONFLICT (id) DO UPDATE SET in_use = true, recovering = true WHERE NOT n.in_use`,
      [id],
    );
  });
}

/** Whatever Temporal holds is out of date. */
export async function leaveNamespaces(manager: EntityManager): Promise<void> {
  await runSql(manager, 'UPDATE temporal_namespaces SET in_use = false');
}

export async function setRebuilding(manager: EntityManager, id: string, rebuilding: boolean): Promise<void> {
  await runSql(manager, 'UPDATE temporal_namespaces SET recovering = $2 WHERE id = $1', [id, rebuilding]);
}

export async function markSwept({ db }: Platform): Promise<void> {
  await runSql(db.manager, 'UPDATE temporal_namespaces SET swept_at = now() WHERE in_use');
}

/** Whether a message has missed Temporal, with no sweep lately. Where sweeps are rare, it should not wait for the next. */
export async function needsEarlySweep(manager: EntityManager): Promise<boolean> {
  const found = await runSql(
    manager,
    `SELECT FROM temporal_namespaces WHERE in_use AND swept_at < now() - interval '15 seconds'
       AND EXISTS (SELECT FROM run_outbox WHERE created_at < now() - interval '10 seconds')`,
  );
  return found.length > 0;
}
