import {
  type Definition,
  DRAFTABLE_KINDS,
  KIND_RULES,
  type Located,
  type Problem,
  problemAt,
  referencesOf,
} from '@forge/domain';
import { keyOf, nameOf } from './catalogue';
import { type Change, isWrite } from './change';
import type { Scene } from './change-of';
import { errorAt } from './checks';
import { labelOf } from './find';
import { canSeeDefinition } from './visibility';

const DRAFTABLE = new Intl.ListFormat('en-GB').format(DRAFTABLE_KINDS);

/** Whether it is, or is about to be, where triggers and callers see it. */
function goesLive({ draft }: Scene, { kind }: Definition): boolean {
  const { draftable, triesDrafts } = KIND_RULES[kind];
  return !triesDrafts && !(draft && draftable);
}

function unpublishedReferences({ actor, catalogue }: Scene, source: Located, live: Set<string>): Problem[] {
  return referencesOf(source.definition).flatMap((used) => {
    const row = catalogue.holder(used);
    if (!row || row.latestVersion > 0 || live.has(keyOf(used)) || !canSeeDefinition(actor, row)) return [];
    return errorAt(
      source,
      used.path,
      `${labelOf(row)} is only a draft: publish it first, or together with this`,
    );
  });
}

/** What becomes of a draft that is open, where the writer may not know of it. */
function fateOfDraft(scene: Scene, { row, item, origin, closesDraft }: Change): string | undefined {
  const open = row && scene.catalogue.draft(row);
  if (!open || (origin && origin.via !== 'rollBack')) return undefined;
  const isOwn = open.authorId === scene.actor.userId;
  const draft = `${isOwn ? 'your' : `${open.author}'s`} draft of ${labelOf(item)} (version ${open.version})`;
  if (closesDraft)
    return scene.draft
      ? `this is as it is published, which closes ${draft}. That stays in its history`
      : undefined;
  if (!scene.draft)
    return isWrite(item)
      ? `${draft} is kept, and must take in this change before it can be published`
      : undefined;
  if (!item.draft) return `this is as it is published, so ${draft} is left as it is`;
  if (open.baseVersion !== row.latestVersion)
    return `version ${row.latestVersion} was published after this draft was begun: update the draft before you publish it`;
  return isWrite(item) && !isOwn ? `this takes the place of ${draft}, which stays in its history` : undefined;
}

/** Nothing goes live among drafts, and nothing that is live uses what is only a draft. */
export function draftProblems(scene: Scene, changes: ReadonlyMap<Located, Change>): Problem[] {
  const live = new Set(
    [...changes.values()].flatMap(({ definition }) =>
      goesLive(scene, definition) ? keyOf(nameOf(definition)) : [],
    ),
  );
  return [...changes].flatMap(([source, change]) => {
    const { definition, item } = change;
    const isLiveWrite = isWrite(item) && goesLive(scene, definition);
    if (scene.draft && isLiveWrite) {
      const message = `${labelOf(item)} would change at once, as only the kinds ${DRAFTABLE} have drafts: apply it by itself`;
      return errorAt(source, ['kind'], message);
    }
    const message = fateOfDraft(scene, change);
    return [
      ...(isLiveWrite ? unpublishedReferences(scene, source, live) : []),
      ...(message ? [problemAt(source, { severity: 'warning', path: ['name'], message })] : []),
    ];
  });
}
