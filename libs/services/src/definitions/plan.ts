import {
  checkReferences,
  type Definition,
  hasRole,
  type KnownNames,
  type Located,
  type LocatedUnchecked,
  type Problem,
  type ReadResult,
  type Reference,
  referencesOf,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { actorHandles } from '../access/service-accounts';
import type { Actor, Context } from '../platform/platform';
import { Secret } from '../secrets/entities';
import { Catalogue, keyOf, type Name, nameOf } from './catalogue';
import { type Change, isWrite, type PlanItem, type WriteMode, type WriteOptions } from './change';
import { changeOf, isSkipped, type Scene } from './change-of';
import { errorAt, importRefusal, kindRefusal, type Members, nameProblems, sharingRefusal } from './checks';
import { findClashes, renameToCopies } from './clashes';
import { draftProblems } from './draft-checks';
import { definitionHandlers } from './handlers';
import { keptVersions } from './kept-versions';
import { peopleProblems, strangersIn } from './people';
import { canSeeDefinition } from './visibility';

export interface Plan {
  items: PlanItem[];
  problems: Problem[];
  /** The models, MCP servers and secrets that an import needs and may not create. */
  missing: { kind: string; name: string }[];
  /** What an import has under a name that the workspace uses for something else. */
  clashes: { kind: string; name: string }[];
  /** The email addresses of those whom the files name, and who are no members. */
  strangers: string[];
}

/** A plan, with what it takes to carry it out. */
export interface WorkedPlan {
  plan: Plan;
  changes: Change[];
  /** Those of the problems that are the actor's rather than the files'. */
  refusals: Problem[];
  members: Members;
}

export async function workOut(
  manager: EntityManager,
  ctx: Context,
  read: ReadResult,
  mode: WriteMode,
  options: WriteOptions = {},
): Promise<WorkedPlan> {
  const { actor } = ctx;
  const catalogue = await Catalogue.open(manager, actor.workspaceId);
  const scene: Scene = { ...options, actor, mode, catalogue };
  const references = read.all.flatMap(({ definition }) => referencesOf(definition as Definition));
  await catalogue.load([...read.all.map(({ definition }) => nameOf(definition)), ...references]);
  const clashing = mode === 'import' ? findClashes(actor, catalogue, read) : [];
  const clashes = clashing.map(({ kind, name }) => ({ kind, name }));
  if (options.onClash === 'copy') renameToCopies(catalogue, read, clashing);
  const members = await actorHandles(manager, actor.workspaceId);
  const known = knownNames(scene, await secretNames(manager, actor, references));

  const changes = new Map<Located, Change>(
    read.definitions.map((source) => [source, changeOf(scene, source.definition)]),
  );
  const refusals = [...changes].flatMap(([source, { item, row, definition }]) => {
    const refusal =
      isWrite(item) &&
      (kindRefusal(actor, item.kind) ??
        sharingRefusal(actor, row, definition, members) ??
        (mode === 'import' ? importRefusal(actor, catalogue, row) : undefined));
    return refusal ? errorAt(source, [], refusal) : [];
  });
  const taken = read.all.filter((source) => !isSkipped(scene, source.definition));
  const absent = read.all.filter(
    (source) => isSkipped(scene, source.definition) && !catalogue.row(nameOf(source.definition)),
  );
  const ofFeatures: Problem[] = [];
  const planning = { manager, ctx, mode, catalogue, changes, members, draft: Boolean(options.draft) };
  for (const handler of definitionHandlers.get()) {
    refusals.push(...((await handler.refuse?.(planning)) ?? []));
    const found = (await handler.check?.(planning)) ?? [];
    const canWait = options.draft && handler.guardsLiveUse;
    ofFeatures.push(
      ...found.map((problem) => (canWait ? { ...problem, severity: 'warning' as const } : problem)),
    );
  }

  const problems = [
    ...read.problems,
    ...refusals,
    ...ofFeatures,
    ...draftProblems(scene, changes),
    ...checkReferences(
      [...taken, ...absent],
      known,
      await keptVersions(manager, actor.workspaceId, taken, [...changes.values()]),
    ),
    ...absent.map((source) => errorAt(source, ['name'], 'an import does not create this: connect it first')),
    ...taken.flatMap((source) => [
      ...nameProblems(actor, source, catalogue.holder(nameOf(source.definition))),
      // Someone's leaving must not block the files that happen to sit beside their old one.
      ...peopleProblems(
        source,
        members,
        changes.get(source as Located)?.item.action === 'unchanged' ? 'warning' : 'error',
      ),
    ]),
  ].sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column);

  const missing = mode === 'import' ? missingFor(taken, absent, known) : [];
  const items = [...changes.values()].map(({ item }) => item);
  const named = taken.flatMap((source) => strangersIn(source, members));
  const strangers = [...new Set(named.map(({ person }) => person.toLowerCase()))];
  return {
    plan: { items, problems, missing, clashes, strangers },
    changes: [...changes.values()],
    refusals,
    members,
  };
}

/** Below admin, nobody learns which secrets exist; nor can they write a definition that uses one. */
async function secretNames(manager: EntityManager, actor: Actor, references: Reference[]): Promise<string[]> {
  const secrets = hasRole(actor.role, 'admin')
    ? await manager.find(Secret, { where: { workspaceId: actor.workspaceId }, select: { name: true } })
    : references.filter(({ namespace }) => namespace === 'secret');
  return secrets.map(({ name }) => name);
}

function knownNames({ actor, catalogue, draft }: Scene, secrets: string[]): KnownNames {
  const known = new Map<string, Map<string, Definition | null>>();
  known.set('secret', new Map(secrets.map((name) => [name, null])));
  for (const row of catalogue.holders.filter((candidate) => canSeeDefinition(actor, candidate))) {
    const names = known.get(row.namespace) ?? new Map<string, Definition | null>();
    const open = draft || row.latestVersion === 0 ? catalogue.draft(row) : undefined;
    known.set(row.namespace, names.set(row.name, open?.document ?? catalogue.document(row) ?? null));
  }
  return (namespace) => known.get(namespace) ?? new Map();
}

function missingFor(
  taken: LocatedUnchecked[],
  absent: LocatedUnchecked[],
  known: KnownNames,
): Plan['missing'] {
  const referred = [...taken, ...absent].flatMap(({ definition }) => referencesOf(definition as Definition));
  const needed: (Name & { kind?: string })[] = [
    ...absent.map(({ definition }) => ({ ...nameOf(definition), kind: definition.kind })),
    ...referred.filter(({ optional }) => !optional),
  ];
  const missing = new Map<string, Plan['missing'][number]>();
  for (const each of needed) {
    const { namespace, name, kind = missing.get(keyOf(each))?.kind ?? namespace } = each;
    if (namespace !== 'runnable' && name !== '' && !known(namespace).has(name))
      missing.set(keyOf(each), { kind, name });
  }
  return [...missing.values()];
}
