import { type Definition, diffDefinitions, KIND_RULES, type Problem, referencesOf } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Context } from '../platform/platform';
import { Catalogue } from './catalogue';
import type { StoredDefinition } from './entities';
import type { DefinitionName } from './find';
import {
  type Candidate,
  candidateOf,
  checkPublishing,
  getDraftable,
  isOutdated,
  mayTrust,
  needsTrust,
  whyNotPublishable,
} from './publish';
import { liveVersionOf } from './versions';
import { canSeeDefinition } from './visibility';

/** One version, as whoever publishes it sees it. */
export interface Reviewed extends Candidate {
  /** `row`, under the name that the API has for it. */
  definition: StoredDefinition;
  /** The version that `diff` starts from: the one that runs get now. Null if there is none, or it is this one. */
  against: number | null;
  diff: string;
  outdated: boolean;
  /** Why it cannot be published, if it cannot. */
  obstacle: string | null;
}

interface ReviewRequest extends DefinitionName {
  /** Default: its draft, or else its latest. */
  version?: number | null;
  /** The ids of the other drafts to include. Default: all. What is only a draft is included in any case. */
  chosen?: string[] | null;
}

interface PublishReview {
  /** What was asked for, and then the other drafts that a run of it as a draft gets. */
  items: (Reviewed & { included: boolean; needed: boolean })[];
  /** Of those that are included, together. */
  problems: Problem[];
  /** The actor must ask an admin. */
  needsAdmin: boolean;
}

export async function reviewOf(manager: EntityManager, candidate: Candidate): Promise<Reviewed> {
  const { row, version } = candidate;
  const number = liveVersionOf(row);
  const live =
    number > 0 && number !== version.version ? (await candidateOf(manager, row, number)).version : undefined;
  return {
    ...candidate,
    definition: row,
    against: live?.version ?? null,
    diff: diffDefinitions(live?.document ?? null, version.document),
    outdated: isOutdated(candidate),
    obstacle: whyNotPublishable(candidate) ?? null,
  };
}

/** One version, with the drafts of what it uses. */
export async function reviewPublishing(
  ctx: Context,
  { chosen, version, ...name }: ReviewRequest,
): Promise<PublishReview> {
  const { manager } = ctx.db;
  const target = await getDraftable(ctx, name);
  const catalogue = await Catalogue.open(manager, ctx.actor.workspaceId);
  const items: PublishReview['items'] = [];

  async function visit(row: StoredDefinition): Promise<Definition> {
    const needed = row.id === target.id || row.latestVersion === 0;
    if (needed || row.draftVersion !== null) {
      const candidate = await candidateOf(
        manager,
        row,
        (row === target ? version : null) ?? row.draftVersion ?? row.latestVersion,
      );
      const included = needed || (chosen?.includes(row.id) ?? true);
      items.push({ ...(await reviewOf(manager, candidate)), needed, included });
      if (included) return candidate.version.document;
    }
    return (await candidateOf(manager, row, liveVersionOf(row))).version.document;
  }

  const reached = new Map([[target.id, target]]);
  for (const row of reached.values()) {
    for (const used of referencesOf(await visit(row)).flatMap((each) => catalogue.holder(each) ?? []))
      if (KIND_RULES[used.kind].draftable && canSeeDefinition(ctx.actor, used) && !reached.has(used.id))
        reached.set(used.id, used);
  }
  const included = items.filter((item) => item.included);
  return {
    items,
    problems: await checkPublishing(ctx, manager, included),
    needsAdmin: !mayTrust(ctx.actor) && included.some(needsTrust),
  };
}
