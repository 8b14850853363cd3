import type { Definition, DefinitionKind } from '@forge/domain';
import type { StoredDefinition } from './entities';

/** `skip` is for a connection, such as a model, in an import, which keeps the workspace's own. */
export const PLAN_ACTIONS = ['create', 'update', 'unchanged', 'skip'] as const;
export type PlanAction = (typeof PLAN_ACTIONS)[number];
export type WriteMode = 'apply' | 'import';

export interface PlanItem {
  kind: DefinitionKind;
  name: string;
  /** Null for what does not exist, and is not written yet. */
  definitionId: string | null;
  action: PlanAction;
  diff: string;
  /** The latest version now, or 0 if there is none. */
  baseVersion: number;
  /** The latest version afterwards. */
  version: number;
  trusted: boolean;
  /** The version that runs get afterwards, if one is trusted. */
  trustedVersion: number | null;
  /** The address of a webhook that was just created. */
  url?: string;
}

export interface Change {
  item: PlanItem;
  definition: Definition;
  row: StoredDefinition | undefined;
}

export function isWrite({ action }: PlanItem): boolean {
  return action === 'create' || action === 'update';
}
