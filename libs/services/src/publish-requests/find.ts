import { PUBLISH_REQUEST } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { StoredDefinition } from '../definitions/entities';
import { type Candidate, candidateOf } from '../definitions/publish';
import { type Reviewed, reviewOf } from '../definitions/review';
import { canSeeDefinition, seesDrafts } from '../definitions/visibility';
import type { Approval } from '../journal/approval-entity';
import type { Context } from '../platform/platform';
import { getRow } from '../platform/rows';
import { oneRow, runSql } from '../platform/sql';
import { type Requested, workflowIdOf } from './workflow';

export interface PublishRequest {
  /** Cancelling this run withdraws the request. */
  runId: string;
  requesterId: string;
  createdAt: Date;
  input: Requested;
}

/** Those that nobody has answered yet. */
export function listOpenRequests(manager: EntityManager, workspaceId: string): Promise<PublishRequest[]> {
  return runSql<PublishRequest>(
    manager,
    `SELECT id AS "runId", actor_id AS "requesterId", created_at AS "createdAt", input FROM runs r
     WHERE workspace_id = $1 AND definition_id = $2 AND ended_at IS NULL
       AND NOT EXISTS (SELECT FROM approvals WHERE run_id = r.id AND status <> 'pending')
     ORDER BY created_at, id`,
    [workspaceId, workflowIdOf(workspaceId)],
  );
}

/** For a definition that the actor has been given: the newest open request that includes it, and at which version. */
export async function findPublishRequest(
  { db, actor }: Context,
  id: string,
): Promise<(PublishRequest & { version: number }) | undefined> {
  const open = seesDrafts(actor) ? await listOpenRequests(db.manager, actor.workspaceId) : [];
  return open
    .flatMap((request) =>
      request.input.items.flatMap((item) => (item.id === id ? { ...request, version: item.version } : [])),
    )
    .at(-1);
}

/** Those that have been deleted too. */
export async function candidatesOf(manager: EntityManager, { items }: Requested): Promise<Candidate[]> {
  const found: Candidate[] = [];
  for (const { id, version } of items)
    found.push(await candidateOf(manager, await getRow(manager, StoredDefinition, { id }), version));
  return found;
}

/** Undefined for any other approval. */
export async function candidatesOfApproval(
  manager: EntityManager,
  { source, runId }: Pick<Approval, 'source' | 'runId'>,
): Promise<Candidate[] | undefined> {
  if (source !== PUBLISH_REQUEST) return undefined;
  const { input } = await oneRow<{ input: Requested }>(manager, 'SELECT input FROM runs WHERE id = $1', [
    runId,
  ]);
  return candidatesOf(manager, input);
}

/** What an approval that the actor has been given would publish, as far as they may see it. */
export async function readRequested(
  { db, actor }: Context,
  approval: Pick<Approval, 'source' | 'runId'>,
): Promise<Reviewed[] | undefined> {
  const candidates = await candidatesOfApproval(db.manager, approval);
  const visible = candidates?.filter(({ row }) => seesDrafts(actor) && canSeeDefinition(actor, row));
  return visible && Promise.all(visible.map((each) => reviewOf(db.manager, each)));
}
