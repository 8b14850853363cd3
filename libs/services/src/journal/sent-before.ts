import { hash } from 'node:crypto';
import { canonicalJson, effectOf, type JsonObject, sentBy } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Call, SentBefore } from './entities';
import { loadFacts, type RunPlan } from './plan';

// A retry that asks first keeps the calls which it could repeat, and asks about each as it gets there.

function digestOf(tool: string, args: JsonObject): string {
  return hash('sha256', canonicalJson([tool, args]), 'base64url').slice(0, 22);
}

export function asSentBefore(effects: { stepId: string; tool: string; args: JsonObject }[]): SentBefore[] {
  return effects.map(({ stepId, tool, args }) => ({ stepId, tool, digest: digestOf(tool, args) }));
}

/**
 * Whether an earlier try sent this very call, or a `similar` one: from its step, or to its tool. That may be the same
 * payment all the same, with a corrected value, another time in it or a model's other words.
 */
export async function findLikeness(
  manager: EntityManager,
  { whole }: RunPlan,
  stepId: string,
  call: Call,
): Promise<'same' | 'similar' | undefined> {
  if (call.kind !== 'runtime' && (call.kind !== 'tool' || call.repeatable)) return undefined;
  const root = whole.id === whole.rootId ? whole : await loadFacts(manager, whole.rootId);
  const alike = root?.sentBefore?.filter((sent) => sent.stepId === stepId || sent.tool === call.name);
  if (!alike?.length) return undefined;
  const digest = digestOf(call.name, sentBy(effectOf(call)));
  return alike.some((sent) => sent.digest === digest) ? 'same' : 'similar';
}
