import { ForgeError, formatProblem, isError } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import { tryChange } from '../access/workspace-lock';
import { applyWithin } from '../definitions/apply';
import { changeDefinitions } from '../definitions/changing';
import { deleteWithin } from '../definitions/delete';
import { labelOf } from '../definitions/find';
import type { StandIn } from '../definitions/people';
import type { Posted } from '../platform/outbox';
import type { Context } from '../platform/platform';
import { type BundlePlan, type WorkedBundle, workOutBundle } from './plan';
import { type BundleInput, unpack } from './unpack';

interface BundleRequest {
  bundle: BundleInput;
  /** Who takes the place of each person whom its files name. */
  people?: StandIn[] | null;
}

interface BundleImport extends BundleRequest {
  /** The plan's. */
  revision: string;
  /** Needed where the plan has a clash. */
  overwrite?: boolean | null;
}

async function carryOut(
  manager: EntityManager,
  ctx: Context,
  { read, removed }: WorkedBundle,
): Promise<Posted[]> {
  const { posted } = await applyWithin(manager, ctx, read, { onClash: 'overwrite' }, 'import');
  return [...posted, ...(await deleteWithin(manager, ctx.actor, removed))];
}

/** What importing it would do. It is tried and taken back, so whatever would refuse the import shows here. */
export async function planBundle(ctx: Context, { bundle, people }: BundleRequest): Promise<BundlePlan> {
  requireRole(ctx.actor, 'builder');
  const contents = await unpack(bundle);
  return tryChange(ctx, async (manager) => {
    const worked = await workOutBundle(manager, ctx, contents, people ?? []);
    const { plan } = worked;
    if (plan.refusal !== null || plan.problems.some(isError) || worked.removed.length === 0) return plan;
    return carryOut(manager, ctx, worked).then(
      () => plan,
      (error: unknown) =>
        error instanceof ForgeError
          ? { ...plan, refusal: `It removes what has to stay: ${error.message}` }
          : Promise.reject(error as Error),
    );
  });
}

/** Whole or not at all, and only as it was planned. What it writes is untrusted. */
export async function importBundle(
  ctx: Context,
  { bundle, people, revision, overwrite }: BundleImport,
): Promise<BundlePlan> {
  requireRole(ctx.actor, 'builder');
  const contents = await unpack(bundle);
  const imported = await changeDefinitions(ctx, async (manager) => {
    const worked = await workOutBundle(manager, ctx, contents, people ?? []);
    const { plan } = worked;
    const nothing = 'Nothing was imported.';
    if (plan.refusal) throw new ForgeError('FORBIDDEN', `${nothing} ${plan.refusal}`);
    if (plan.revision !== revision)
      throw new ForgeError(
        'CONFLICT',
        `${nothing} Something that it covers has changed since the plan. Plan it again.`,
      );
    const error = plan.problems.find(isError);
    if (error)
      throw new ForgeError('INVALID_DEFINITION', `${nothing} ${formatProblem(error)}`, {
        problems: plan.problems,
      });
    const clashes = plan.members.filter((member) => member.clashes).map(({ kind, name }) => ({ kind, name }));
    if (clashes.length > 0 && !overwrite)
      throw new ForgeError(
        'CONFLICT',
        `${nothing} This workspace has a different ${clashes.map(labelOf).join(', ')}. Choose to overwrite it.`,
        { clashes },
      );
    return { plan, posted: await carryOut(manager, ctx, worked) };
  });
  return imported.plan;
}
