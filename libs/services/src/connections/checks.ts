import { randomUUID } from 'node:crypto';
import { CHECK_WORKFLOW, ForgeError, LIMITS, type ListedModel, type OperationTool } from '@forge/domain';
import { WorkflowFailedError } from '@temporalio/client';
import type { EntityManager } from 'typeorm';
import type { Context } from '../platform/platform';
import { asJson, runSql } from '../platform/sql';
import { countWorkers } from '../platform/workers';

/** A tool as a builder sees it, under its full name. */
export type OfferedTool = OperationTool;

export const ABILITIES = ['streaming', 'tools', 'structuredOutput'] as const;

/** Something that agents need of a chat model. */
export interface Ability {
  name: (typeof ABILITIES)[number];
  worked: boolean;
  problem: string | null;
}

/** A model, a provider, an MCP server or a runtime to try. It goes into Temporal's history, so it holds only ids. */
export interface CheckRef {
  workspaceId: string;
  /** A definition's id, the name of a provider from the settings, or DEFAULT_MODEL. */
  subject: string;
  versionId: string | null;
}

export const DEFAULT_MODEL = 'default-model';

/** The latest try of one. */
export interface Check {
  subject: string;
  versionId: string | null;
  error: string | null;
  tools: OfferedTool[] | null;
  /** What a runtime said of itself. */
  found: string | null;
  /** What a provider listed. */
  models: ListedModel[] | null;
  abilities: Ability[] | null;
  durationMs: number;
  checkedAt: Date;
}

export type Findings = {
  [Field in 'error' | 'tools' | 'found' | 'models' | 'abilities']?: NonNullable<Check[Field]>;
};

export async function saveCheck(
  manager: EntityManager,
  { workspaceId, subject, versionId }: CheckRef,
  { error, tools, found, models, abilities, durationMs }: Findings & { durationMs: number },
): Promise<void> {
  // A server that is down for a moment keeps the tools that it last listed.
  await runSql(
    manager,
    `INSERT INTO connection_checks AS c (workspace_id, subject, version_id, error, tools, duration_ms, found, models, abilities, checked_at)
     SELECT id, $2, $3, $4, $5, $6, $7, $8, $9, now() FROM workspaces WHERE id = $1
     ON CONFLICT (workspace_id, subject) DO UPDATE SET version_id = $3, error = $4, duration_ms = $6, checked_at = now(),
       found = $7, models = $8, abilities = $9, tools = coalesce($5, CASE WHEN c.version_id = $3 THEN c.tools END)`,
    [
      workspaceId,
      subject,
      versionId,
      asJson(error),
      asJson(tools),
      Math.round(durationMs),
      ...[found, models, abilities].map(asJson),
    ],
  );
}

export function readChecks({ db, actor }: Context, subjects: string[]): Promise<Check[]> {
  return runSql<Check>(
    db.manager,
    `SELECT subject, version_id AS "versionId", error, tools, found, models, abilities, duration_ms AS "durationMs", checked_at AS "checkedAt"
     FROM connection_checks WHERE workspace_id = $1 AND subject = ANY($2)`,
    [actor.workspaceId, subjects],
  );
}

/** On a worker, since that is where the connection will be made from and where a command may start. */
export async function runCheck(ctx: Context, ref: Omit<CheckRef, 'workspaceId'>): Promise<Check> {
  const noAnswer = new ForgeError(
    'UNAVAILABLE',
    'No worker is there to try it. Start one with `forge worker`.',
  );
  if ((await countWorkers(ctx.db.manager)) === 0) throw noAnswer;
  await ctx.temporal.workflow
    .execute(CHECK_WORKFLOW, {
      workflowId: `check-${randomUUID()}`,
      taskQueue: ctx.settings.temporal.taskQueue,
      workflowExecutionTimeout: 2 * LIMITS.checkMs,
      args: [{ ...ref, workspaceId: ctx.actor.workspaceId }],
    })
    .catch((error: unknown) => {
      throw error instanceof WorkflowFailedError ? noAnswer : error;
    });
  const [check] = await readChecks(ctx, [ref.subject]);
  if (!check) throw noAnswer;
  return check;
}
