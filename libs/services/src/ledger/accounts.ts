import { type RunFacts, withinIdsOf } from '../journal/plan';

export const PURPOSES = ['run', 'judge', 'goldenSet', 'generation', 'embedding', 'modelTest'] as const;
export type Purpose = (typeof PURPOSES)[number];

/** What a call is booked to. Admins see every entry; others need its definition, or an entry of their own. */
export interface Account {
  workspaceId: string;
  purpose: Purpose;
  definitionId?: string;
  /** The agents and workflows whose budgets it draws on. Default: its definition alone. */
  withinIds?: string[];
  /** A top-level run. */
  runId?: string;
  privateTo?: string | null;
}

/** `agentId` is of the agent that performs the step. */
export function accountOf(run: RunFacts, agentId?: string): Account {
  const { workspaceId, rootDefinitionId: definitionId, rootId: runId, privateTo } = run;
  return {
    workspaceId,
    purpose: 'run',
    definitionId,
    withinIds: withinIdsOf(run, agentId),
    runId,
    privateTo,
  };
}
