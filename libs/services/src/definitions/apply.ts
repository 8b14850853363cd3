import {
  type DefinitionKind,
  ForgeError,
  formatProblem,
  isError,
  KIND_RULES,
  type ReadResult,
  type SourceFile,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import type { Posted } from '../platform/outbox';
import type { Context } from '../platform/platform';
import { keyOf, nameOf } from './catalogue';
import { type Change, isWrite, type PlanItem, type WriteMode, type WriteOptions } from './change';
import { changeDefinitions } from './changing';
import { readFiles } from './files';
import { labelOf } from './find';
import { announceGroupChange } from './groups';
import { type AfterWrite, definitionHandlers, importReader } from './handlers';
import { linkDefinitions } from './links';
import { type StandIn, withStandIns } from './people';
import { type Plan, type WorkedPlan, workOut } from './plan';
import { writeDraft, writePublished } from './write';

interface BaseVersion {
  kind: DefinitionKind;
  name: string;
  /** The version that the change was made on top of; 0 for something new. */
  version: number;
  /** Tells the definition from one that has taken its name since, whose versions count from 1 again. */
  id?: string | null;
}

interface ApplyInput extends Omit<WriteOptions, 'origins'> {
  files: SourceFile[];
  /** Files that those name, such as the description of an API. */
  attached?: SourceFile[] | null;
  baseVersions?: BaseVersion[] | null;
  /** For an import: who takes the place of each person whom the files name. */
  people?: StandIn[] | null;
}

/** What applying or importing would do. It changes nothing, and reports problems rather than throwing them. */
export async function planDefinitions(ctx: Context, input: ApplyInput, mode: WriteMode): Promise<Plan> {
  requireRole(ctx.actor, 'builder');
  return (await workOut(ctx.db.manager, ctx, await readInput(ctx, input, mode), mode, input)).plan;
}

async function readInput(
  ctx: Context,
  { files, attached, people }: ApplyInput,
  mode: WriteMode,
): Promise<ReadResult> {
  if (mode === 'import' && files.length > 0)
    return withStandIns(await importReader.get()(ctx, files), people ?? []);
  let read = readFiles(files);
  for (const handler of definitionHandlers.get())
    read = (await handler.complete?.(ctx, read, attached ?? [])) ?? read;
  return read;
}

/** All or nothing. Returns the plan that it carried out. */
export async function applyDefinitions(ctx: Context, input: ApplyInput, mode: WriteMode): Promise<Plan> {
  requireRole(ctx.actor, 'builder');
  const read = await readInput(ctx, input, mode);
  const { plan } = await changeDefinitions(ctx, (manager) => applyWithin(manager, ctx, read, input, mode));
  await announceGroupChange(ctx, plan.items.filter(isWrite));
  return plan;
}

/** For a caller who holds the workspace's lock, and delivers the messages after the commit. */
export async function applyWithin(
  manager: EntityManager,
  ctx: Context,
  read: ReadResult,
  { baseVersions, ...options }: Pick<ApplyInput, 'baseVersions'> & WriteOptions,
  mode: WriteMode,
): Promise<{ plan: Plan; posted: Posted[] }> {
  const worked = await workOut(manager, ctx, read, mode, options);
  requireNoErrors(worked);
  if (!options.onClash) requireNoClashes(worked.plan);
  const changes = worked.changes.filter(({ item }) => isWrite(item));
  requireBases(changes, baseVersions ?? []);
  const isDraft = ({ item }: Change): boolean => Boolean(options.draft && KIND_RULES[item.kind].draftable);
  for (const change of changes.filter(isDraft))
    change.item.definitionId = (await writeDraft(manager, ctx.actor, change, worked.members)).id;
  const writes = changes.filter((change) => !isDraft(change));
  const afterwards: (AfterWrite | undefined)[] = [];
  for (const handler of definitionHandlers.get())
    afterwards.push(await handler.onWrite?.({ manager, ctx, writes, mode }));
  for (const change of writes) {
    change.row = await writePublished(manager, ctx.actor, change, worked.members, mode);
    change.item.definitionId = change.row.id;
  }
  await linkDefinitions(manager, ctx.actor.workspaceId, writes);
  const posted: Posted[] = [];
  for (const after of afterwards) posted.push(...((await after?.()) ?? []));
  return { plan: worked.plan, posted };
}

function requireNoErrors({ plan: { problems, missing }, refusals }: WorkedPlan): void {
  const errors = problems.filter(isError);
  const [first] = errors;
  if (!first) return;
  const details = { problems, missing };
  if (refusals[0]) throw new ForgeError('FORBIDDEN', `Nothing was saved: ${refusals[0].message}.`, details);
  const more = errors.length > 1 ? ` (and ${errors.length - 1} more)` : '';
  const reason =
    missing.length > 0
      ? `Connect these first: ${missing.map(labelOf).join(', ')}.`
      : `${formatProblem(first)}${more}`;
  throw new ForgeError('INVALID_DEFINITION', `Nothing was saved. ${reason}`, details);
}

function requireNoClashes({ clashes }: Plan): void {
  if (clashes.length === 0) return;
  const message = `Nothing was saved: this workspace has a different ${clashes.map(labelOf).join(', ')}. Choose overwrite or copy.`;
  throw new ForgeError('CONFLICT', message, { clashes });
}

/** Only what would be written can conflict, so sending the same apply twice is harmless. */
function requireBases(writes: Change[], bases: BaseVersion[]): void {
  const expected = new Map(bases.map((base) => [keyOf(nameOf(base)), base]));
  const reasons: string[] = [];
  const conflicts = writes.flatMap(({ item }) => {
    const base = expected.get(keyOf(nameOf(item)));
    const reason = base && whyOutdated(base, item);
    if (!reason) return [];
    reasons.push(`${labelOf(item)} ${reason}`);
    const { kind, name, baseVersion: latestVersion, definitionId: latestId } = item;
    return { kind, name, baseVersion: base.version, latestVersion, ...(base.id && { latestId }) };
  });
  if (conflicts.length > 0)
    throw new ForgeError('CONFLICT', `Nothing was saved: ${reasons.join('; ')}.`, { conflicts });
}

function whyOutdated(
  { id, version }: BaseVersion,
  { definitionId, baseVersion: latest }: PlanItem,
): string | undefined {
  if (version === 0) return latest === 0 ? undefined : 'already exists';
  if (latest === 0) return 'has been deleted';
  if (id && id !== definitionId) return 'has been deleted, and another has its name';
  return version === latest ? undefined : `is now at version ${latest}, not ${version}`;
}
