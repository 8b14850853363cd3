import {
  canReadWhole,
  type Definition,
  diffDefinitions,
  isTrustedWrite,
  KIND_RULES,
  sameDefinition,
  type Write,
} from '@forge/domain';
import type { Actor } from '../platform/platform';
import { type Catalogue, keyOf, nameOf } from './catalogue';
import type { Change, PlanItem, WriteMode, WriteOptions } from './change';
import type { StoredDefinition } from './entities';
import { canSeeDefinition } from './visibility';

/** What a write is worked out against. */
export interface Scene extends WriteOptions {
  actor: Actor;
  mode: WriteMode;
  catalogue: Catalogue;
}

export function isSkipped({ mode }: Scene, { kind }: Pick<Definition, 'kind'>): boolean {
  return mode === 'import' && KIND_RULES[kind].connection === true;
}

/** What saving the definition would do. */
export function changeOf(scene: Scene, definition: Definition): Change {
  const named = scene.catalogue.holder(nameOf(definition));
  const row = named && canSeeDefinition(scene.actor, named) ? named : undefined;
  if (isSkipped(scene, definition))
    return { definition, row, item: { ...asItIs(definition, row), action: 'skip' } };
  const change = { definition, row, origin: scene.origins?.get(keyOf(nameOf(definition))) };
  return scene.draft && KIND_RULES[definition.kind].draftable
    ? asDraft(scene, change)
    : asPublished(scene, change);
}

function asItIs({ kind, name }: Definition, row: StoredDefinition | undefined): PlanItem {
  const { id: definitionId = null, latestVersion: version = 0, trustedVersion = null } = row ?? {};
  const trusted = trustedVersion === version;
  return {
    kind,
    name,
    definitionId,
    action: 'unchanged',
    diff: '',
    draft: false,
    baseVersion: version,
    version,
    trustedVersion,
    trusted,
  };
}

/** The version that a change goes on top of. */
interface Base {
  item: PlanItem;
  document: Definition | undefined;
}

function newVersion(
  { actor, mode, catalogue }: Scene,
  { definition, row, origin }: Omit<Change, 'item'>,
  { item, document }: Base,
): PlanItem {
  const base: Write['base'] = document ? (item.trusted ? 'trusted' : 'untrusted') : 'none';
  return {
    ...item,
    action: document ? 'update' : 'create',
    diff: canReadWhole(actor.role, item.kind) ? diffDefinitions(document ?? null, definition) : '',
    version: catalogue.nextVersion(row),
    trusted:
      KIND_RULES[item.kind].connection ??
      origin?.trusted ??
      isTrustedWrite({ role: actor.role, direct: mode === 'apply' && !actor.copilot, base }),
  };
}

function asPublished(scene: Scene, change: Omit<Change, 'item'>): Change {
  const { definition, row, origin } = change;
  const latest = { item: asItIs(definition, row), document: row && scene.catalogue.document(row) };
  if (!origin && latest.document && sameDefinition(latest.document, definition))
    return { ...change, item: latest.item };
  const open = row && scene.catalogue.draft(row);
  const closesDraft = open && sameDefinition(open.document, definition);
  // To apply what the draft says is to publish it, so its runs and evaluations are those of the live version.
  const isOpenDraft = closesDraft && !origin && open.baseVersion === latest.item.version;
  const promoted = origin?.via === 'publish' ? origin.version : isOpenDraft ? open.version : undefined;
  const item = { ...newVersion(scene, change, latest), ...(promoted && { version: promoted }) };
  const trustedVersion = item.trusted ? item.version : item.trustedVersion;
  return { ...change, item: { ...item, trustedVersion }, promotes: promoted !== undefined, closesDraft };
}

function asDraft(scene: Scene, change: Omit<Change, 'item'>): Change {
  const { definition, row, origin } = change;
  const latest = { item: asItIs(definition, row), document: row && scene.catalogue.document(row) };
  const open = row && scene.catalogue.draft(row);
  const base: Base = open
    ? {
        item: {
          ...latest.item,
          draft: true,
          baseVersion: open.version,
          version: open.version,
          trusted: open.trusted,
        },
        document: open.document,
      }
    : latest;
  if (!origin && base.document && sameDefinition(base.document, definition))
    return { ...change, item: base.item };
  const item = newVersion(scene, change, base);
  if (open && latest.document && sameDefinition(latest.document, definition)) {
    // A file that merely sits beside the edited ones must not do away with a colleague's draft.
    if (!origin && open.authorId !== scene.actor.userId)
      return { ...change, item: { ...latest.item, baseVersion: open.version } };
    const undone = { ...latest.item, action: 'update' as const, baseVersion: open.version, diff: item.diff };
    return { ...change, item: undone, closesDraft: true };
  }
  // Saving again brings in none of what was published meanwhile, so it leaves an outdated draft outdated.
  const draftBase = open && !origin ? open.baseVersion : latest.item.version;
  return { ...change, item: { ...item, draft: true }, draftBase };
}
