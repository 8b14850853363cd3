import { describeAudience, type Failure, type Role, WHOLE_STEP } from '@forge/domain';
import { AUDIENCE_IN_WORDS, TOO_FEW } from '../journal/approvers';
import type { Context } from '../platform/platform';
import { isRebuilt, readNamespaces } from '../platform/namespaces';
import { isUp } from '../platform/uptime';
import { countWorkers } from '../platform/workers';
import { fromPlaces, type Place, queryPlaces, WITH_PARTS } from './columns';
import { visibleRun } from './find';
import { queueWaits } from './queue-waits';

export const WAIT_KINDS = [
  'worker',
  'approval',
  'timer',
  'event',
  'retry',
  'run',
  'claim',
  'report',
  'runtime',
  'turn',
  'model',
  'temporal',
  'queue',
  'credential',
  'budget',
] as const;
export type WaitKind = (typeof WAIT_KINDS)[number];

export interface Wait {
  kind: WaitKind;
  message: string;
  stepId?: string;
  until?: Date | null;
  approvalId?: string;
  event?: string;
  /** The one that an admin must connect. */
  credential?: string | null;
  /** The child that it waits for, if the actor can see it. */
  runId?: string | null;
  /** Of a queued run: how many of its definition's were queued before it. */
  behind?: number;
}

/** Of each kind. A large fan-out has more, which its approvals and items list. */
const LISTED = 20;

const NO_WORKER: Wait = {
  kind: 'worker',
  message: 'No worker is alive. The run is safe, and goes on when one starts.',
};

const NO_TEMPORAL: Wait = {
  kind: 'temporal',
  message: 'No worker reaches Temporal. The run is safe, and goes on when one does.',
};

const RESUMING: Wait = {
  kind: 'temporal',
  message: 'Runs are being resumed from the database, as Temporal no longer has them. This one is safe.',
};

const FIXED_WORDS: Partial<Record<WaitKind, string>> = {
  runtime: 'Waiting for its runtime, which is busy or cannot be reached.',
  claim: 'Waiting for the agent to claim it.',
  budget:
    'Waiting for model calls that are under way to end, as they have set aside what is left of a budget.',
  report: 'The agent has it. Waiting for it to report back.',
};

const STUCK = ' Too few people in the workspace may approve it: reassign it, invite one, or stop the run.';

interface AskedRow {
  id: string;
  stepId: string;
  until: Date | null;
  names: string[];
  groups: string[];
  role: Role | null;
  admins: boolean;
  missing: number;
  /** Too few members could approve it. */
  stuck: boolean;
}

async function approvalWaits(ctx: Context, runs: readonly Place[]): Promise<Wait[][]> {
  const sql = `
    SELECT p.n, a.id, a.step_id AS "stepId", coalesce(a.escalates_at, a.deadline) AS until,
      a.quorum - json_array_length(a.votes) AS missing, ${AUDIENCE_IN_WORDS}, ${TOO_FEW} AS stuck
    FROM ${fromPlaces(ctx)}, LATERAL (
      SELECT * FROM approvals WHERE run_id IN ${WITH_PARTS} AND status = 'pending' ORDER BY created_at LIMIT ${LISTED}) a`;
  const found = await queryPlaces<AskedRow>(ctx, runs, sql);
  return found.map((rows) =>
    rows.map(({ id, stepId, until, missing, stuck, ...audience }) => {
      const wanted = missing > 1 ? `${missing} approvals` : 'a decision';
      const message = `Waiting for ${wanted} from ${describeAudience(audience)}.${stuck ? STUCK : ''}`;
      return { kind: 'approval', message, stepId, until, approvalId: id };
    }),
  );
}

interface ParkedRow extends Wait {
  item: number;
  attempt: number;
  /** Of a wait for an event. */
  input: { event: string } | null;
  error: Failure | null;
  models: string | null;
}

async function timerWaits(ctx: Context, runs: readonly Place[]): Promise<Wait[][]> {
  const sql = `
    SELECT p.n, v.* FROM ${fromPlaces(ctx)}, LATERAL (
      SELECT wait_reason AS kind, step_id AS "stepId", wake_at AS until, item, attempt,
        CASE wait_reason WHEN 'event' THEN input END AS input, CASE wait_reason WHEN 'retry' THEN error END AS error,
        (SELECT string_agg(model, ' or ' ORDER BY id) FROM model_permits
         WHERE holder = format('model:%s/%s/%s', run_visits.run_id, number, item) AND state <> 'used') AS models,
        (SELECT min(d.name) FROM credential_waits w JOIN definitions d ON d.id = w.credential_id
         WHERE wait_reason = 'credential' AND w.ended_at IS NULL
           AND (w.run_id, w.visit, w.item) = (run_visits.run_id, number, run_visits.item)) AS credential
      FROM run_visits
      WHERE run_id IN ${WITH_PARTS} AND status IN ('running', 'waiting') AND wait_reason IS NOT NULL
      ORDER BY wake_at LIMIT ${LISTED}) v`;
  const found = await queryPlaces<ParkedRow>(ctx, runs, sql);
  return found.map((rows) =>
    rows.map(({ item, attempt, input, error, models, ...wait }) => {
      const subject = item === WHOLE_STEP ? `step ${wait.stepId}` : `item ${item + 1} of step ${wait.stepId}`;
      const fixed = FIXED_WORDS[wait.kind];
      if (fixed) return { ...wait, message: fixed };
      if (wait.kind === 'credential') {
        const message = wait.credential
          ? `Waiting for an admin to connect the credential ${wait.credential}, for ${subject}.`
          : `About to try the credential of ${subject} again.`;
        return { ...wait, message };
      }
      if (wait.kind === 'model')
        return {
          ...wait,
          message: `Waiting for ${models ? `the model ${models}` : 'its model'}, which is at its limits, for ${subject}.`,
        };
      if (wait.kind === 'retry') {
        const why = error?.code === 'model_error' ? ` ${error.message}` : '';
        return { ...wait, message: `Waiting to make attempt ${attempt} at ${subject}.${why}` };
      }
      const message = input?.event ? `Waiting for the event ${input.event}.` : `Waiting out ${subject}.`;
      return { ...wait, message, event: input?.event };
    }),
  );
}

async function childWaits(ctx: Context, runs: readonly Place[]): Promise<Wait[][]> {
  const sql = `
    SELECT p.n, waiting.* FROM ${fromPlaces(ctx)}, LATERAL (
      SELECT CASE WHEN ${visibleRun('child', ctx.actor)} THEN child.id END AS "runId", d.name
      FROM runs child JOIN definitions d ON d.id = child.definition_id
      WHERE child.owner_id IS NULL AND child.status = 'waiting' AND child.id IN (
        SELECT unnest(ARRAY[called.id, cleanup.id]) FROM runs called
        LEFT JOIN runs cleanup ON cleanup.parent_id = called.id AND cleanup.trigger = 'cleanup'
        WHERE called.parent_id IN ${WITH_PARTS}) LIMIT ${LISTED}) waiting`;
  const found = await queryPlaces<{ runId: string | null; name: string }>(ctx, runs, sql);
  return found.map((rows) =>
    rows.map(({ runId, name }) => ({
      kind: 'run',
      message: `Waiting for ${runId ? name : 'a run that it started'}, which is itself waiting.`,
      runId,
    })),
  );
}

/** What holds up every run. */
async function findOutage({ db: { manager } }: Context): Promise<Wait | undefined> {
  const [workers, up, namespaces] = await Promise.all([
    countWorkers(manager),
    isUp(manager),
    readNamespaces(manager),
  ]);
  if (workers === 0) return NO_WORKER;
  if (!up) return NO_TEMPORAL;
  return isRebuilt(namespaces) ? undefined : RESUMING;
}

/** Why each of these open runs is not moving. Empty for one that is. */
export async function findWaits(ctx: Context, runs: readonly Place[]): Promise<Wait[][]> {
  const [outage, ...kinds] = await Promise.all([
    findOutage(ctx),
    approvalWaits(ctx, runs),
    timerWaits(ctx, runs),
    childWaits(ctx, runs),
    queueWaits(ctx, runs),
  ]);
  return runs.map((_, index) => [
    ...(outage ? [outage] : []),
    ...kinds.flatMap((waits): Wait[] => waits[index] ?? []).filter(({ kind }) => !outage || kind !== 'queue'),
  ]);
}
