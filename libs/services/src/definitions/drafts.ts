import { type Clash, type Definition, ForgeError, mergeDefinitions, type Side } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { recordAudit } from '../audit/record';
import type { Context } from '../platform/platform';
import { applyWithin } from './apply';
import { keyOf } from './catalogue';
import { changeDefinitions } from './changing';
import { deleteWithin } from './delete';
import type { StoredDefinition } from './entities';
import { readStored } from './files';
import { type DefinitionName, labelOf, subjectOf } from './find';
import { type Candidate, candidateOf, getDraftable, isOutdated, mayTrust } from './publish';
import { closeDraft } from './write';

interface DraftRef extends DefinitionName {
  /** The draft that the person saw. CONFLICT if another has been saved since. */
  version?: number | null;
}

function requireSameDraft(row: StoredDefinition, { version }: DraftRef): void {
  if (typeof version === 'number' && version !== row.draftVersion) {
    const message = `Nothing was done: the draft of ${labelOf(row)} is now version ${row.draftVersion}, not ${version}.`;
    throw new ForgeError('CONFLICT', message, { draftVersion: row.draftVersion });
  }
}

/** It stays in the history. What is only a draft is deleted. False if there was none. */
export async function discardDraft(ctx: Context, input: DraftRef): Promise<boolean> {
  const { actor } = ctx;
  const { version } = await changeDefinitions(ctx, async (manager) => {
    const row = await getDraftable(ctx, input, manager);
    const { draftVersion: version } = row;
    if (version === null) return { version, posted: [] };
    requireSameDraft(row, input);
    await closeDraft(manager, row);
    await recordAudit(manager, actor, {
      action: 'definition.draftDiscarded',
      subject: subjectOf(row),
      details: { version },
    });
    return { version, posted: row.latestVersion === 0 ? await deleteWithin(manager, actor, [row]) : [] };
  });
  return version !== null;
}

export const DRAFT_SIDES = ['draft', 'published'] as const;
export type DraftSide = (typeof DRAFT_SIDES)[number];
const SIDES: Record<DraftSide, Side> = { draft: 'mine', published: 'theirs' };

interface UpdateInput extends DraftRef {
  /** Whose change stays where both changed the same thing. */
  choices?: { key: string; keep: DraftSide }[] | null;
  /** The same, for every clash that has no choice. */
  keep?: DraftSide | null;
}

function unsettled(row: StoredDefinition, clashes: Clash[]): ForgeError {
  const places = clashes.map(({ path }) => path.join('.')).join(', ');
  const message = `Nothing was saved: the draft of ${labelOf(row)} and version ${row.latestVersion} both change ${places}. Choose which to keep.`;
  return new ForgeError('CONFLICT', message, { clashes });
}

async function baseOf(manager: EntityManager, { row, version }: Candidate): Promise<Definition> {
  if (!version.baseVersion) return { kind: row.kind, name: row.name } as Definition;
  return (await candidateOf(manager, row, version.baseVersion)).version.document;
}

/** Brings into an outdated draft what has been published since it was begun. The result is a new draft. */
export async function updateDraft(ctx: Context, input: UpdateInput): Promise<StoredDefinition> {
  await changeDefinitions(ctx, async (manager) => {
    const row = await getDraftable(ctx, input, manager);
    if (row.draftVersion === null) throw new ForgeError('NOT_FOUND', `${labelOf(row)} has no draft.`);
    const draft = await candidateOf(manager, row, row.draftVersion);
    if (!isOutdated(draft)) return { posted: [] };
    requireSameDraft(row, input);
    const { version: latest } = await candidateOf(manager, row, row.latestVersion);
    const sides = {
      base: await baseOf(manager, draft),
      mine: draft.version.document,
      theirs: latest.document,
    };
    const choices = Object.fromEntries((input.choices ?? []).map(({ key, keep }) => [key, SIDES[keep]]));
    let merge = mergeDefinitions(sides, choices);
    // A choice can bring another clash to light.
    while (merge.clashes.some(({ key }) => !choices[key])) {
      if (!input.keep) throw unsettled(row, merge.clashes);
      for (const { key } of merge.clashes) choices[key] ??= SIDES[input.keep];
      merge = mergeDefinitions(sides, choices);
    }
    const trusted = mayTrust(ctx.actor) && draft.version.trusted && latest.trusted;
    const origins = new Map([
      [keyOf(row), { via: 'update' as const, version: draft.version.version, trusted }],
    ]);
    return applyWithin(manager, ctx, readStored([merge.merged]), { draft: true, origins }, 'apply');
  });
  return getDraftable(ctx, input);
}
