import type { RunFacts } from '../journal/plan';

export const PURPOSES = ['run', 'judge', 'goldenSet', 'generation', 'embedding', 'modelTest'] as const;
export type Purpose = (typeof PURPOSES)[number];

/** What a call is booked to. Admins see every entry; others need its definition, or an entry of their own. */
export interface Account {
  workspaceId: string;
  purpose: Purpose;
  definitionId?: string;
  /** A top-level run. */
  runId?: string;
  privateTo?: string | null;
}

export function accountOf({ workspaceId, rootDefinitionId, rootId, privateTo }: RunFacts): Account {
  return { workspaceId, purpose: 'run', definitionId: rootDefinitionId, runId: rootId, privateTo };
}
