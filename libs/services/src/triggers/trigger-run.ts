import type { Json, JsonObject, PinnedSet, Runnable } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { GivenFile } from '../files/given';
import type { Context } from '../platform/platform';
import { preparedOn } from '../platform/prepared';
import { declaredVariables, composeRun, type NewRun } from '../runs/compose';
import { pinForStart } from '../runs/start';
import { readsOnlyTrusted, withConfigsOf } from './configs';
import { keepsTrust, type Owned, type Trigger } from './trigger';

const isTrigger = (owned: Owned): owned is Trigger => owned.kind !== 'embed';

export async function pinTarget(ctx: Context, owned: Owned): Promise<PinnedSet> {
  const pinned = await pinForStart(ctx, owned.target);
  return isTrigger(owned) ? withConfigsOf(ctx.db.manager, owned, pinned) : pinned;
}

/** The trigger's own values under those given, as far as this version of the target has such variables. */
export function variablesFor({ document }: Trigger, target: Runnable, given: JsonObject = {}): JsonObject {
  return declaredVariables(target, { ...document.vars, ...given });
}

export function composeTriggered(
  { actor }: Context,
  trigger: Trigger,
  pinned: PinnedSet,
  values: { vars: JsonObject; input: Json; files?: GivenFile[] },
): NewRun {
  const newRun = composeRun(actor, pinned, trigger.target.name, values);
  const notify = [...(newRun.notify ?? []), ...(trigger.document.notify ?? [])];
  return {
    ...newRun,
    trusted: newRun.trusted && keepsTrust(trigger) && readsOnlyTrusted(trigger, pinned),
    trigger: trigger.kind,
    triggerId: trigger.id,
    notify: notify.length > 0 ? notify : null,
  };
}

/** Whether it still has the owner that it was read with. Call it with the trigger's row held. */
export async function hasSameOwner(manager: EntityManager, { id, owner }: Trigger): Promise<boolean> {
  const sql = 'SELECT id FROM triggers WHERE id = $1 AND owner_id = $2';
  return (await preparedOn(manager).query(sql, [id, owner.id])).length > 0;
}
