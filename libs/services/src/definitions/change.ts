import type { Definition, DefinitionKind } from '@forge/domain';
import type { ClashChoice } from './clashes';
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
  /** Its version afterwards is a draft, and what is live stays as it is. */
  draft: boolean;
  /** The latest version now, or 0 if there is none. When drafts are saved, its open draft comes first. */
  baseVersion: number;
  /** The same, afterwards. */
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
  origin?: Origin;
  /** Of a draft: the latest version whose changes it has. */
  draftBase?: number;
  /** Its version is a stored draft, which becomes published. */
  promotes?: boolean;
  /** Its open draft is published by this, or is left with nothing of its own. */
  closesDraft?: boolean;
}

/** Where a change comes from, if from a version that is stored. That settles its trust. */
export interface Origin {
  /** The draft is published, the old version is copied, or the draft is brought up to date. */
  via: 'publish' | 'rollBack' | 'update';
  version: number;
  trusted: boolean;
}

export interface WriteOptions {
  /** For an import. Without it, a clash is a CONFLICT. */
  onClash?: ClashChoice | null;
  /** Saves drafts, and changes nothing that is live. */
  draft?: boolean | null;
  /** By `keyOf`. */
  origins?: ReadonlyMap<string, Origin>;
}

export function isWrite({ action }: PlanItem): boolean {
  return action === 'create' || action === 'update';
}
