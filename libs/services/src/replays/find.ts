import {
  countFindings,
  type Difference,
  type Finding,
  ForgeError,
  hasReplayPassed,
  type ReplayCard,
  type ReplayOutcome,
  verdictOfReplay,
} from '@forge/domain';
import { escapeLiteral } from 'pg';
import type { SelectQueryBuilder } from 'typeorm';
import { findRunnableId } from '../definitions/find';
import { seesDrafts, visibleDefinition } from '../definitions/visibility';
import { followChanges, type Follower } from '../platform/follow';
import { notFound, requireId } from '../platform/input';
import { DEFAULT_PAGE_SIZE, type Page, type PageRequest, paginate } from '../platform/paging';
import type { Actor, Context } from '../platform/platform';
import { oneRow, runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { visibleRun } from '../runs/find';
import { Replay, type ReplayCase } from './entities';

const FINDINGS_TOLD = 20;

/** Of the runs that its reader can see. */
export interface ReplayTally extends Record<ReplayOutcome, number> {
  id: string;
  target: string;
  total: number;
  repliesReused: number;
  repliesAsked: number;
  summary: (Finding & { count: number })[];
}

export interface ReplayedRun {
  /** The real run's. */
  id: string;
  number: number;
  version: number;
  createdAt: Date;
  replayedRunId: string | null;
  outcome: ReplayOutcome;
  differences: Difference[];
}

interface ReplayedRunsFilter extends PageRequest {
  id: string;
  outcome?: ReplayOutcome | null;
  /** Only those with a difference that has this summary. */
  summary?: string | null;
}

function seenBy(actor: Actor): string {
  return `SELECT seen.id FROM definitions seen WHERE ${visibleDefinition('seen', actor)}`;
}

function visibleReplay(actor: Actor): string {
  const published = seesDrafts(actor) ? '' : ' AND NOT p.of_draft';
  return `(p.workspace_id = ${escapeLiteral(actor.workspaceId)}${published} AND p.target_id IN (${seenBy(actor)}))`;
}

/** SQL: the cases `c`, with their real runs `r`, of which the actor can see both runs and all that those started. */
function visibleCases(actor: Actor): string {
  return `replay_cases c JOIN runs r ON r.id = c.source_id AND ${visibleRun('r', actor)}
    AND c.definition_ids <@ ARRAY(${seenBy(actor)})
    AND NOT EXISTS (SELECT FROM runs again WHERE again.id = c.run_id AND ${visibleRun('again', actor)} IS NOT TRUE)`;
}

function queryReplays({ db, actor }: Context): SelectQueryBuilder<Replay> {
  return db.createQueryBuilder(Replay, 'p').where(visibleReplay(actor));
}

export async function getReplay(ctx: Context, id: string): Promise<Replay> {
  const found = await queryReplays(ctx)
    .andWhere({ id: requireId(id, 'replay') })
    .getOne();
  if (!found) throw notFound('replay');
  return found;
}

export async function listReplays(
  ctx: Context,
  filter: PageRequest & { target?: string | null; ofDraft?: boolean | null },
): Promise<Page<Replay>> {
  const query = queryReplays(ctx);
  if (filter.target) query.andWhere({ targetId: await findRunnableId(ctx, filter.target) });
  if (typeof filter.ofDraft === 'boolean') query.andWhere({ ofDraft: filter.ofDraft });
  return paginate(query, filter);
}

export async function tallyReplays({ db, actor }: Context, ids: readonly string[]): Promise<ReplayTally[]> {
  const replays = await runSql<Pick<ReplayTally, 'id' | 'target'>>(
    db.manager,
    `SELECT p.id, d.name AS target FROM replays p JOIN definitions d ON d.id = p.target_id
     WHERE p.id = ANY($1) AND ${visibleReplay(actor)}`,
    [ids],
  );
  const all = await runSql<ReplayCase>(
    db.manager,
    `SELECT c.replay_id AS "replayId", c.outcome, c.findings, c.replies_reused AS "repliesReused", c.replies_asked AS "repliesAsked"
     FROM ${visibleCases(actor)} WHERE c.replay_id = ANY($1) ORDER BY c.number`,
    [ids],
  );
  return replays.map((replay) => {
    const cases = all.filter(({ replayId }) => replayId === replay.id);
    const count = (outcome: ReplayOutcome): number => cases.filter((each) => each.outcome === outcome).length;
    return {
      ...replay,
      total: cases.length,
      same: count('same'),
      changed: count('changed'),
      unknown: count('unknown'),
      pending: count('pending'),
      repliesReused: cases.reduce((sum, { repliesReused }) => sum + repliesReused, 0),
      repliesAsked: cases.reduce((sum, { repliesAsked }) => sum + repliesAsked, 0),
      summary: countFindings(cases.map(({ findings }) => findings)),
    };
  });
}

/** How it stands, in words. */
export async function describeReplay(
  ctx: Context,
  wanted: string,
): Promise<Pick<ReplayCard, 'name' | 'running' | 'passed' | 'verdict' | 'findings'>> {
  const { id, status } = await getReplay(ctx, wanted);
  const [tally] = await tallyReplays(ctx, [id]);
  if (!tally) throw notFound('replay');
  return {
    name: tally.target,
    running: status === 'running',
    passed: hasReplayPassed(status, tally),
    verdict: verdictOfReplay(status, tally),
    findings: tally.summary
      .slice(0, FINDINGS_TOLD)
      .map(({ count, summary }) => `${count} of ${tally.total} ${summary}`),
  };
}

/** Newest first. A cursor is a run's number. */
export async function listReplayedRuns(ctx: Context, filter: ReplayedRunsFilter): Promise<Page<ReplayedRun>> {
  const { db, actor } = ctx;
  const { id } = await getReplay(ctx, filter.id);
  const size = filter.first ?? DEFAULT_PAGE_SIZE;
  const later = await runSql<Pick<ReplayCase, 'number' | 'findings'>>(
    db.manager,
    `SELECT c.number, c.findings FROM ${visibleCases(actor)}
     WHERE c.replay_id = $1 AND c.number > $2 AND c.outcome = coalesce($3, c.outcome) ORDER BY c.number`,
    [id, numberAfter(filter.after), filter.outcome],
  );
  const numbers = later
    .filter(({ findings }) => !filter.summary || findings.some(({ summary }) => summary === filter.summary))
    .map(({ number }) => number);
  const nodes = await runSql<ReplayedRun>(
    db.manager,
    `SELECT r.id, c.number, r.version, r.created_at AS "createdAt", c.outcome, c.differences,
       (SELECT id FROM runs WHERE id = c.run_id) AS "replayedRunId"
     FROM ${visibleCases(actor)} WHERE c.replay_id = $1 AND c.number = ANY($2) ORDER BY c.number`,
    [id, numbers.slice(0, size)],
  );
  return { nodes, endCursor: nodes.at(-1)?.number.toString() ?? null, hasNextPage: numbers.length > size };
}

function numberAfter(cursor: string | null | undefined): number {
  if (!cursor) return 0;
  if (/^\d{1,9}$/.test(cursor)) return Number(cursor);
  throw new ForgeError('BAD_INPUT', 'That is not a cursor of this list.', { field: 'after' });
}

export function followReplays(follower: Follower): AsyncGenerator<{ revision: string }> {
  return followChanges(follower, topics.replays(follower.context.actor.workspaceId), ({ db, actor }) =>
    oneRow<{ revision: string }>(
      db.manager,
      `SELECT md5(concat(
         (SELECT string_agg(concat(p.id, (SELECT count(*) FROM ${visibleCases(actor)} WHERE c.replay_id = p.id AND c.outcome = 'pending')), '' ORDER BY p.id)
          FROM replays p WHERE p.ended_at IS NULL AND ${visibleReplay(actor)}),
         (SELECT p.id FROM replays p WHERE ${visibleReplay(actor)} ORDER BY p.created_at DESC LIMIT 1))) AS revision`,
    ),
  );
}
