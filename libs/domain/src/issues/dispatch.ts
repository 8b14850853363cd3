import type { Runnable } from '../definitions/kinds';
import { engineOf } from '../definitions/kinds/agent';
import { LIMITS } from '../limits';
import { parseDuration } from '../values/duration';

export const DISPATCH_PATHS = ['runtime', 'webhook', 'claim', 'forge'] as const;
export type DispatchPath = (typeof DISPATCH_PATHS)[number];

/** The one way in which an assignment reaches this agent or workflow. */
export function dispatchPathOf(assignee: Runnable): DispatchPath {
  if (assignee.kind !== 'agent') return 'forge';
  if (engineOf(assignee) === 'runs') return 'runtime';
  if (assignee.webhookUrl !== undefined) return 'webhook';
  return assignee.connection === 'mcp' ? 'claim' : 'forge';
}

/** The work is done outside Forge, by someone who reports back. */
export function isHandoff(path: DispatchPath | null): path is 'webhook' | 'claim' {
  return path === 'webhook' || path === 'claim';
}

export const HANDOFF_STEP = 'handoff';

/** What a run of this path performs. A handoff is one step, whatever steps the agent has for other runs. */
export function asDispatched(definition: Runnable, path: DispatchPath | null): Runnable {
  if (!isHandoff(path)) return definition;
  const retry = { attempts: LIMITS.dispatchAttempts };
  const { finally: unused, ...rest } = definition;
  return { ...rest, steps: [{ id: HANDOFF_STEP, prompt: '{{input}}', retry }] };
}

export function staleAfterMs({ limits }: Runnable): number {
  return limits?.staleAfter ? parseDuration(limits.staleAfter) : LIMITS.defaultStaleMs;
}
