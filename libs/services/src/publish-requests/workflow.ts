import { hash } from 'node:crypto';
import { pinKey, type PinnedSet, PUBLISH_REQUEST, type Runnable } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { openPins } from '../journal/plan';
import type { Actor } from '../platform/platform';
import { oneRow, runSql } from '../platform/sql';

// A request to publish is a run of this workflow, so its approval is asked, announced, passed on and resumed like any other.
const WORKFLOW: Runnable = {
  kind: 'workflow',
  name: PUBLISH_REQUEST,
  steps: [{ id: 'publish', approval: { message: '{{input.message}}', approvers: ['admin'] } }],
};

/** Raise it with any change to `WORKFLOW`, as a stored version never changes. */
const VERSION = 1;

/** What a request's run has as its input. */
export type Requested = {
  message: string;
  /** `items` in words. */
  subject: string;
  /** The first is what the request is about. */
  items: { id: string; version: number }[];
};

/** The id of the workflow's row in a workspace. */
export function workflowIdOf(workspaceId: string): string {
  return hash('sha256', `${PUBLISH_REQUEST}:${workspaceId}`).replace(
    /^(.{8})(.{4})(.{4})(.{4})(.{12}).*/,
    '$1-$2-$3-$4-$5',
  );
}

/** Its row is marked as deleted from the start, so that nothing can list, name, change or retry it. */
export async function pinWorkflow(
  manager: EntityManager,
  { workspaceId, userId }: Actor,
): Promise<PinnedSet> {
  const definitionId = workflowIdOf(workspaceId);
  await runSql(
    manager,
    `WITH added AS (
       INSERT INTO definitions (id, workspace_id, kind, namespace, name, author_id, latest_version, deleted_at)
       VALUES ($1, $2, 'workflow', 'runnable', $3, $4, $5, now()) ON CONFLICT DO NOTHING)
     INSERT INTO definition_versions (definition_id, version, document, trusted, author_id)
     VALUES ($1, $5, $6, false, $4) ON CONFLICT DO NOTHING`,
    [definitionId, workspaceId, PUBLISH_REQUEST, userId, VERSION, JSON.stringify(WORKFLOW)],
  );
  const sql = 'SELECT id FROM definition_versions WHERE (definition_id, version) = ($1, $2)';
  const { id: versionId } = await oneRow<{ id: string }>(manager, sql, [definitionId, VERSION]);
  const pin = { definitionId, versionId, version: VERSION, trusted: false };
  return openPins(manager, {
    definitions: { [pinKey('runnable', PUBLISH_REQUEST)]: pin },
    defaultModel: null,
  });
}
