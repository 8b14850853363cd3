import {
  type BundleContents,
  bundleFiles,
  type Definition,
  type DefinitionKind,
  diffTexts,
  isError,
  type LeftOut,
  type Member,
  type Runnable,
  type PluginDefinition,
  type Problem,
  readDefinitions,
  type ReadResult,
  withoutLocalFields,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { Catalogue, nameOf } from '../definitions/catalogue';
import { errorAt, importRefusal } from '../definitions/checks';
import type { StoredDefinition } from '../definitions/entities';
import { requireWithinApplyLimits } from '../definitions/files';
import { type StandIn, withStandIns } from '../definitions/people';
import { workOut } from '../definitions/plan';
import { revisionOf } from '../definitions/plugin-members';
import { canSeeDefinition } from '../definitions/visibility';
import type { Context } from '../platform/platform';

export const BUNDLE_ACTIONS = ['create', 'update', 'unchanged', 'remove'] as const;
export type BundleAction = (typeof BUNDLE_ACTIONS)[number];

export interface BundlePlan {
  /** Null for skills that stand alone. */
  plugin: string | null;
  /** `clashes`: the name is that of something outside the plugin, which would be overwritten. */
  members: { kind: DefinitionKind; name: string; action: BundleAction; clashes: boolean }[];
  files: { path: string; action: BundleAction; diff: string }[];
  leftOut: LeftOut[];
  problems: Problem[];
  /** The email addresses of those whom its files name, and who are no members. */
  strangers: string[];
  /** Why it cannot be imported, whatever its files say. */
  refusal: string | null;
  /** Of the bundle and of all that it covers. */
  revision: string;
}

export interface WorkedBundle {
  plan: BundlePlan;
  read: ReadResult;
  removed: StoredDefinition[];
}

export const HIDDEN_MEMBERS = 'It would change or remove members of the plugin that are not shared with you.';
const TRUSTED = 'The plugin is trusted, so only an admin, directly, can import over it.';

const isMember = (definition: Definition): definition is Member =>
  ['agent', 'workflow', 'skill'].includes(definition.kind);

/** A member joins the bundle's plugin, and is seen and run by those who do now. No bundle has a say in that. */
function placeInPlugin(member: Member, plugin: string | undefined, present: Definition | undefined): void {
  const { visibility, sharedWith, runnableBy, plugin: current } = (present ?? {}) as Partial<Runnable>;
  const local = Object.entries({ plugin: plugin ?? current, visibility, sharedWith, runnableBy }).filter(
    ([, value]) => value !== undefined,
  );
  const kept = withoutLocalFields(member);
  for (const field of Object.keys(member)) if (!(field in kept)) Reflect.deleteProperty(member, field);
  Object.assign(member, Object.fromEntries(local));
}

function compareFiles(before: Definition[], after: Definition[]): BundlePlan['files'] {
  const filesOf = (all: Definition[]): Map<string, string> =>
    bundleFiles(
      all.find((each): each is PluginDefinition => each.kind === 'plugin'),
      all.filter(isMember),
    );
  const [old, next] = [filesOf(before), filesOf(after)];
  return [...new Set([...next.keys(), ...old.keys()])].sort().map((path) => {
    const [was, is] = [old.get(path), next.get(path)];
    const action =
      was === is ? 'unchanged' : was === undefined ? 'create' : is === undefined ? 'remove' : 'update';
    return { path, action, diff: was === is ? '' : diffTexts(path, path, was ?? '', is ?? '') };
  });
}

/** What the bundle would do to the workspace as `manager` sees it. */
export async function workOutBundle(
  manager: EntityManager,
  ctx: Context,
  contents: BundleContents,
  people: StandIn[],
): Promise<WorkedBundle> {
  requireWithinApplyLimits(contents.files);
  const read = withStandIns(readDefinitions(contents.files), people);
  const { actor } = ctx;
  const catalogue = await Catalogue.open(manager, actor.workspaceId);
  const rowOf = (named: { kind: DefinitionKind; name?: string }): StoredDefinition | undefined =>
    catalogue.holder(nameOf(named));
  const plugin = contents.plugin && rowOf(contents.plugin);
  const members = catalogue.rows.filter(({ pluginId }) => plugin && pluginId === plugin.id);
  const named = read.all.flatMap(({ definition }) => rowOf(definition) ?? []);
  const covered = [...new Set([...named, ...members])];
  const visible = covered.filter((row) => canSeeDefinition(actor, row));
  await catalogue.load(visible);

  const strays = read.definitions.filter(
    ({ definition }) =>
      !isMember(definition) && !(definition.kind === 'plugin' && definition.name === contents.plugin?.name),
  );
  for (const { definition } of read.definitions) {
    const row = rowOf(definition);
    if (isMember(definition))
      placeInPlugin(definition, contents.plugin?.name, row && catalogue.document(row));
  }
  read.problems.push(
    ...contents.problems,
    ...strays.map((source) => errorAt(source, ['kind'], 'a plugin holds only agents, workflows and skills')),
  );
  const { plan } = await workOut(manager, ctx, read, 'import', { onClash: 'overwrite' });
  const hidden = members.some((row) => !visible.includes(row));
  // A file that cannot be read is no member that was taken out.
  const removed =
    plan.problems.some(isError) && !hidden
      ? []
      : members.filter((row) => visible.includes(row) && !named.includes(row));
  const guarded = [...named, ...members].some(
    (row) => visible.includes(row) && importRefusal(actor, catalogue, row),
  );
  const refusal = hidden ? HIDDEN_MEMBERS : guarded ? TRUSTED : null;
  const definitions = read.definitions.map(({ definition }) => definition);

  return {
    read,
    removed,
    plan: {
      plugin: contents.plugin?.name ?? null,
      members: [
        ...plan.items.map(({ kind, name, action }) => {
          const row = rowOf({ kind, name });
          const clashes =
            action === 'update' && row !== undefined && row !== plugin && !members.includes(row);
          return { kind, name, action: action === 'skip' ? 'unchanged' : action, clashes } as const;
        }),
        ...removed.map(({ kind, name }) => ({ kind, name, action: 'remove', clashes: false }) as const),
      ],
      files: compareFiles(
        visible
          .filter((row) => named.includes(row) || removed.includes(row))
          .flatMap((row) => catalogue.document(row) ?? []),
        definitions,
      ),
      leftOut: contents.leftOut,
      // They would say which of its names are those of hidden members.
      problems: refusal ? [] : plan.problems,
      strangers: refusal ? [] : plan.strangers,
      refusal,
      revision: revisionOf(covered, JSON.stringify([...contents.files, ...people])),
    },
  };
}
