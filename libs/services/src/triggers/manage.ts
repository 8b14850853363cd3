import { ForgeError, type TriggerKind } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import { changeWorkspace } from '../access/workspace-lock';
import { recordAudit } from '../audit/record';
import { applyWithin } from '../definitions/apply';
import { StoredDefinition } from '../definitions/entities';
import { readFiles } from '../definitions/files';
import { findDefinition, labelOf, subjectOf } from '../definitions/find';
import { notFound } from '../platform/input';
import { deliverSoon, type Posted } from '../platform/outbox';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { getTrigger, type TriggerName } from './find';
import { pause, resume } from './state';
import { lockTrigger, type Trigger } from './trigger';

/** For a builder's change to a trigger that they can see. */
export async function changeTrigger<K extends TriggerKind>(
  ctx: Context,
  { kind, name }: TriggerName<K>,
  change: (manager: EntityManager, trigger: Trigger<K>) => Promise<Posted[]>,
): Promise<void> {
  requireRole(ctx.actor, 'builder');
  const posted = await changeWorkspace(ctx, async (manager) => {
    const trigger = await lockTrigger<K>(manager, (await findDefinition(ctx, kind, name, manager)).id);
    if (!trigger) throw notFound(kind);
    return change(manager, trigger);
  });
  for (const message of posted) deliverSoon(ctx, message);
  ctx.wakeups.notify(topics.triggers(ctx.actor.workspaceId));
}

/** Pausing what is paused changes nothing. */
export async function pauseTrigger(ctx: Context, name: TriggerName): Promise<Trigger> {
  await changeTrigger(ctx, name, async (manager, trigger) => {
    if (trigger.pausedAt) return [];
    await recordAudit(manager, ctx.actor, {
      action: `${trigger.kind}.paused`,
      subject: subjectOf(trigger),
    });
    return pause(manager, trigger, `${ctx.actor.name} paused it.`);
  });
  return getTrigger(ctx, name);
}

export async function resumeTrigger(ctx: Context, name: TriggerName): Promise<Trigger> {
  await changeTrigger(ctx, name, async (manager, trigger) =>
    trigger.pausedAt ? resume(manager, ctx.actor, trigger) : [],
  );
  return getTrigger(ctx, name);
}

/** It keeps its address, its history and its versions. */
export async function renameTrigger(
  ctx: Context,
  { to, ...name }: TriggerName & { to: string },
): Promise<Trigger> {
  await changeTrigger(ctx, name, async (manager, trigger) => {
    if (to === trigger.name) return [];
    const read = readFiles([
      { path: labelOf(trigger), text: JSON.stringify({ ...trigger.document, name: to }) },
    ]);
    const fault = read.problems.find(({ field }) => field === 'name');
    if (fault) throw new ForgeError('BAD_INPUT', `For the name, ${fault.message}.`, { field: 'to' });
    const [taken] = await runSql<unknown>(
      manager,
      'SELECT FROM definitions WHERE (workspace_id, namespace, name) = ($1, $2, $3) AND deleted_at IS NULL',
      [trigger.workspaceId, trigger.kind, to],
    );
    if (taken)
      throw new ForgeError('CONFLICT', `The name "${to}" is not available: choose another.`, { field: 'to' });

    await manager.update(StoredDefinition, { id: trigger.id }, { name: to });
    await recordAudit(manager, ctx.actor, {
      action: `${trigger.kind}.renamed`,
      subject: subjectOf(trigger),
      details: { to },
    });
    return (await applyWithin(manager, ctx, read, {}, 'apply')).posted;
  });
  return getTrigger(ctx, { ...name, name: to });
}
