import { randomUUID } from 'node:crypto';
import {
  type BulkAction,
  ForgeError,
  hasEnded,
  type JsonObject,
  LIMITS,
  type RunFilter,
  statusesOfBulk,
  withFixedTimes,
} from '@forge/domain';
import { limitedKey, requireRole } from '../access/actors';
import { isRealRun } from '../journal/real-runs';
import { notFound } from '../platform/input';
import { post, transactAndPost } from '../platform/outbox';
import type { Actor, Context } from '../platform/platform';
import { getRow, insertRow, updateRows } from '../platform/rows';
import { runSql } from '../platform/sql';
import { checkRetry, describeRisk } from '../retries/retry';
import { LATER_TRIES } from '../retries/source';
import { requireControl } from '../runs/cancel';
import { queryFiltered } from '../runs/filter';
import { findRuns, type RunHead } from '../runs/find';
import { BulkOperation } from './entities';
import { abridge, asFinding, type Finding, readNext, storeFindings } from './findings';

/** How long a request or an activity works before it hands back. */
export const STRETCH_MS = 1000;
const A_BATCH = 200;
const PREVIEWS_KEPT = 20;

interface BulkRequest {
  action: BulkAction;
  filter?: RunFilter | null;
  /** Retries use today's versions, not those that the runs had. */
  currentVersion?: boolean | null;
}

export function columnsOfActor({ userId, role, apiKeyId, copilot }: Actor): Partial<BulkOperation> {
  return { actorId: userId, actorRole: role, apiKeyId, viaForge: copilot !== undefined };
}

function withStatuses(action: BulkAction, filter: RunFilter): RunFilter {
  const status = statusesOfBulk(action, filter.status);
  if (status.length > 0) return { ...filter, status };
  const which =
    action === 'retry' ? 'failed, or were rejected or cancelled' : 'are queued, running or waiting';
  throw new ForgeError('BAD_INPUT', `A bulk ${action} takes only runs that ${which}.`, { field: 'status' });
}

async function chooseRuns(ctx: Context, action: BulkAction, filter: RunFilter): Promise<string[]> {
  // Neither a clean-up nor a reply of Forge's is stopped by accident.
  const query = (await queryFiltered(ctx, filter)).andWhere(
    'r.part IS NULL AND r.root_definition_id <> r.workspace_id',
  );
  if (action === 'retry')
    query.andWhere(
      `${isRealRun('r')} AND NOT EXISTS (SELECT FROM ${LATER_TRIES} AND later.status <> 'cancelled')`,
    );
  const rows = await query
    .select('r.id', 'id')
    .limit(LIMITS.bulkRuns + 1)
    .getRawMany<{ id: string }>();
  if (rows.length <= LIMITS.bulkRuns) return rows.map(({ id }) => id);
  const most = LIMITS.bulkRuns.toLocaleString('en-US');
  throw new ForgeError('TOO_LARGE', `More than ${most} runs match. Narrow the filter, for instance by time.`);
}

/** Fixes the list of runs, and changes none of them. A long list is checked by a worker, after this has returned. */
export async function previewBulk(ctx: Context, request: BulkRequest): Promise<BulkOperation> {
  const { db, actor } = ctx;
  const { action } = request;
  requireRole(actor, 'member');
  if (actor.only) throw limitedKey();
  if (request.currentVersion && action !== 'retry')
    throw new ForgeError('BAD_INPUT', 'Only a retry has a choice of versions.', { field: 'currentVersion' });
  const filter = withStatuses(action, withFixedTimes(request.filter ?? {}));
  const runIds = await chooseRuns(ctx, action, filter);
  const id = randomUUID();
  await db.transaction(async (manager) => {
    await runSql(
      manager,
      `DELETE FROM bulk_operations WHERE started_at IS NULL AND id IN (
         SELECT id FROM bulk_operations WHERE (workspace_id, actor_id) = ($1, $2) AND started_at IS NULL
         ORDER BY created_at DESC OFFSET ${PREVIEWS_KEPT - 1})`,
      [actor.workspaceId, actor.userId],
    );
    await insertRow(manager, BulkOperation, {
      ...columnsOfActor(actor),
      id,
      workspaceId: actor.workspaceId,
      action,
      status: 'checking',
      filter: filter as JsonObject,
      currentVersion: request.currentVersion ?? false,
      undo: false,
      acceptsSideEffects: false,
      asksFirst: false,
    });
    await runSql(
      manager,
      `INSERT INTO bulk_runs (operation_id, number, run_id)
       SELECT $1, row_number() OVER (ORDER BY created_at, id), id FROM runs WHERE id = ANY($2)`,
      [id, runIds],
    );
  });
  if (!(await checkRuns(ctx, await getRow(db.manager, BulkOperation, { id }))))
    await transactAndPost(ctx, async (manager) => [await post(manager, { kind: 'bulk', runId: id })]);
  return getRow(db.manager, BulkOperation, { id });
}

export function requireOpenRun({ status }: RunHead): void {
  if (hasEnded(status)) throw new ForgeError('CONFLICT', `This run has already ended as ${status}.`);
}

async function check(
  ctx: Context,
  { action, currentVersion, createdAt }: BulkOperation,
  run?: RunHead,
): Promise<Finding> {
  if (!run) throw notFound('run');
  if (action === 'cancel') {
    await requireControl(ctx, run);
    requireOpenRun(run);
    return { state: 'ready' };
  }
  const plan = await checkRetry(ctx, { id: run.id, currentVersion, listedAt: createdAt });
  const { basis, sideEffects } = plan;
  if (sideEffects.length === 0) return { state: 'ready', basis };
  return { state: 'risky', basis, reason: describeRisk(plan), sideEffects: abridge(sideEffects) };
}

/** Works on the preview for a moment. True once it is complete. */
export async function checkRuns(ctx: Context, operation: BulkOperation): Promise<boolean> {
  const { manager } = ctx.db;
  const { id } = operation;
  const until = Date.now() + STRETCH_MS;
  for (;;) {
    const batch = await readNext(manager, id, 'unchecked', A_BATCH);
    if (batch.length === 0) break;
    if (Date.now() > until) return false;
    const heads = await findRuns(
      ctx,
      batch.map(({ runId }) => runId),
    );
    const findings: (Finding & { number: number })[] = [];
    try {
      for (const { number, runId } of batch) {
        const run = heads.find((head) => head.id === runId);
        findings.push({ number, ...(await check(ctx, operation, run).catch(asFinding)) });
        if (Date.now() > until) break;
      }
    } finally {
      // So that the first run which is left is the one that failed.
      await storeFindings(manager, id, 'unchecked', findings);
    }
  }
  await updateRows(manager, BulkOperation, { id, status: 'checking' }, { status: 'ready' });
  return true;
}
