import { ForgeError, hasRole, KIND_RULES, type Problem } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Actor, Context } from '../platform/platform';
import { findRows } from '../platform/rows';
import { applyWithin } from './apply';
import { keyOf } from './catalogue';
import type { Origin } from './change';
import { changeDefinitions } from './changing';
import { DefinitionVersion, type StoredDefinition } from './entities';
import { readStored } from './files';
import { type DefinitionName, getDefinition, labelOf, noSuchVersion } from './find';
import { workOut } from './plan';
import { markTrusted } from './trust';
import { requireSeesDrafts } from './visibility';

export interface VersionRef extends DefinitionName {
  /** The one that was reviewed. */
  version: number;
}

/** A draft, or a latest version that waits for trust. */
export interface Candidate {
  row: StoredDefinition;
  version: DefinitionVersion;
}

export interface Published {
  items: StoredDefinition[];
  /** Warnings. */
  problems: Problem[];
}

export function mayTrust({ role, agent, copilot }: Actor): boolean {
  return hasRole(role, 'admin') && !agent && !copilot;
}

/** Something of a kind that has drafts, even if it is only one. */
export async function getDraftable(
  ctx: Context,
  name: DefinitionName,
  manager?: EntityManager,
): Promise<StoredDefinition> {
  requireSeesDrafts(ctx.actor);
  const row = await getDefinition(ctx, { kind: name.kind, name: name.name, drafts: true }, manager);
  if (KIND_RULES[row.kind].draftable) return row;
  throw new ForgeError(
    'BAD_INPUT',
    `${labelOf(row)} has no drafts and no roll-back: it changes as it is applied.`,
  );
}

export async function candidateOf(
  manager: EntityManager,
  row: StoredDefinition,
  number: number,
): Promise<Candidate> {
  const [version] = await findRows(manager, DefinitionVersion, { definitionId: row.id, version: number });
  if (!version) throw noSuchVersion(row);
  return { row, version };
}

export async function getCandidates(
  ctx: Context,
  manager: EntityManager,
  refs: VersionRef[],
): Promise<Candidate[]> {
  requireSeesDrafts(ctx.actor);
  const found = new Map<string, Candidate>();
  for (const ref of refs) {
    const row = await getDraftable(ctx, ref, manager);
    if (found.has(row.id))
      throw new ForgeError('BAD_INPUT', `${labelOf(row)} is named twice.`, { field: 'items' });
    found.set(row.id, await candidateOf(manager, row, ref.version));
  }
  if (found.size === 0) throw new ForgeError('BAD_INPUT', 'Name something to publish.', { field: 'items' });
  return [...found.values()];
}

/** Publishing it would undo what was published after it was begun. */
export function isOutdated({ row, version }: Candidate): boolean {
  return version.draft && version.baseVersion !== null && version.baseVersion !== row.latestVersion;
}

export function whyNotPublishable(candidate: Candidate): string | undefined {
  const { row, version } = candidate;
  const label = labelOf(row);
  if (row.deletedAt) return `${label} has been deleted.`;
  if (isOutdated(candidate))
    return `Version ${row.latestVersion} of ${label} was published after this draft was begun. Update the draft first, so that it undoes none of that.`;
  if (version.draft)
    return version.baseVersion === null
      ? `Version ${version.version} of ${label} was a draft that is no longer open.`
      : undefined;
  return version.version === row.latestVersion
    ? undefined
    : `${label} is now at version ${row.latestVersion}, not ${version.version}.`;
}

export function requirePublishable(candidates: Candidate[]): void {
  const reasons = candidates.flatMap((each) => whyNotPublishable(each) ?? []);
  const outdated = candidates.filter(isOutdated).map(({ row }) => labelOf(row));
  if (reasons.length > 0)
    throw new ForgeError('CONFLICT', `Nothing was published. ${reasons.join(' ')}`, { outdated });
}

/** Runs keep to its trusted version, so it takes an admin to put this one in its place. */
export function needsTrust({ row, version }: Candidate): boolean {
  return row.trustedVersion !== null && row.trustedVersion !== version.version;
}

function asWrite(
  candidates: Candidate[],
  trusted: boolean,
): { read: ReturnType<typeof readStored>; origins: Map<string, Origin> } {
  const drafts = candidates.filter(({ version }) => version.draft);
  return {
    read: readStored(drafts.map(({ version }) => version.document)),
    origins: new Map(
      drafts.map(({ row, version }) => [keyOf(row), { via: 'publish', version: version.version, trusted }]),
    ),
  };
}

/** What publishing these together would run into, whoever does it. */
export async function checkPublishing(
  ctx: Context,
  manager: EntityManager,
  candidates: Candidate[],
): Promise<Problem[]> {
  const { read, origins } = asWrite(candidates, mayTrust(ctx.actor) || candidates.some(needsTrust));
  const { plan, refusals } = await workOut(manager, ctx, read, 'apply', { origins });
  return plan.problems.filter((problem) => !refusals.includes(problem));
}

function requireMayPublish(actor: Actor, candidates: Candidate[], trust: boolean): void {
  const guarded = candidates.find(needsTrust);
  if (trust && !mayTrust(actor)) throw new ForgeError('FORBIDDEN', 'Only an admin can trust a version.');
  if (trust || !guarded) return;
  const kept = `Nothing was published. Runs keep to the trusted version of ${labelOf(guarded.row)}`;
  if (mayTrust(actor)) throw new ForgeError('BAD_INPUT', `${kept}, so the new one must be trusted too.`);
  throw new ForgeError('FORBIDDEN', `${kept} until an admin publishes another. Ask one to.`, {
    needsAdmin: true,
  });
}

/** Makes exactly these versions live, all or none. An admin trusts them too, unless `trust` is false. Doing it twice is harmless. */
export async function publishDefinitions(
  ctx: Context,
  input: { items: VersionRef[]; trust?: boolean | null },
): Promise<Published> {
  const trust = input.trust ?? mayTrust(ctx.actor);
  return changeDefinitions(ctx, async (manager) => {
    const candidates = await getCandidates(ctx, manager, input.items);
    requireMayPublish(ctx.actor, candidates, trust);
    requirePublishable(candidates);
    for (const { row, version } of candidates)
      if (trust && !version.draft) await markTrusted(manager, ctx.actor, row, version.version);
    const { read, origins } = asWrite(candidates, trust);
    const { plan, posted } = await applyWithin(manager, ctx, read, { origins }, 'apply');
    const items = (await getCandidates(ctx, manager, input.items)).map(({ row }) => row);
    return { items, problems: plan.problems, posted };
  });
}
