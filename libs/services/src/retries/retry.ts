import { createHash } from 'node:crypto';
import { ForgeError, type PinnedSet } from '@forge/domain';
import { recordAudit } from '../audit/record';
import { requireIdle } from '../conversations/find';
import { findGivenFiles } from '../files/given';
import { dispatchOfRetry, takeUpIssue } from '../issues/retry';
import type { Run } from '../journal/entities';
import { asSentBefore } from '../journal/sent-before';
import { takeLock } from '../platform/locks';
import type { Context } from '../platform/platform';
import { carryOver } from '../runs/carry-over';
import { composeRun, type NewRun } from '../runs/compose';
import { findRuns } from '../runs/find';
import { requireMayStart } from '../runs/may-start';
import { withTrustOfToday } from '../runs/pinning';
import { findRetryPoint } from '../runs/retry-point';
import { asRetry, findSideEffects, type SideEffect } from '../runs/reuse';
import { acceptRun } from '../runs/start';
import { numberSteps } from '../runs/step-numbers';
import { type Course, findCourse } from './course';
import { labelsOfRetry } from './labels';
import {
  findSource,
  requireCleanedUp,
  requireNoOpenRetry,
  requireNotOvertaken,
  type RetryRequest,
  type Source,
} from './source';
import { pinCurrent, requireReusable, requireUsable } from './versions';

interface RetryInput extends RetryRequest {
  /** The person has seen the side effects that it repeats. */
  confirmed?: boolean | null;
  /** That of the plan which they saw. The confirmation then covers those calls and no others. */
  basis?: string | null;
  /** It needs no confirmation, as it asks a person before each call that it could repeat. This wins over `confirmed`. */
  askFirst?: boolean | null;
}

export interface RetryPlan {
  stepId: string;
  stepNumber: number | null;
  visit: number;
  sideEffects: (SideEffect & { stepNumber: number | null })[];
  /** Differs once the side effects do. */
  basis: string;
  corrected: string[];
  notes: string[];
}

function basisOf(effects: SideEffect[]): string {
  const calls = effects.map((effect) => JSON.stringify(effect)).sort();
  return createHash('sha256').update(calls.join('\n')).digest('base64url').slice(0, 22);
}

async function describe(ctx: Context, run: Run, course: Course): Promise<RetryPlan> {
  const { point, corrected, notes } = course;
  const stepId = point.resumesFrom ?? point.stepId;
  const found = await findSideEffects(ctx.db.manager, run, course.riskPoint);
  const effects = await withoutHidden(ctx, found);
  const [stepNumber = null, ...numbers] = await numberSteps(ctx, [{ runId: run.id, stepId }, ...effects]);
  const sideEffects = effects.map((effect, index) => ({ ...effect, stepNumber: numbers[index] ?? null }));
  return { stepId, stepNumber, visit: point.visit, sideEffects, basis: basisOf(found), corrected, notes };
}

export async function planRetry(ctx: Context, request: RetryRequest): Promise<RetryPlan> {
  const source = await findSource(ctx, request);
  const { run } = source;
  const pinned = request.currentVersion ? await pinCurrent(ctx, run) : source.pinned;
  return describe(ctx, run, await findCourse(ctx.db.manager, source, pinned.byId(run.definitionId), request));
}

interface Prepared {
  source: Source;
  course: Course;
  pinned: PinnedSet;
  newRun: NewRun;
}

async function prepareRetry(ctx: Context, request: RetryRequest): Promise<Prepared> {
  const source = await findSource(ctx, request);
  const { run } = source;
  const former = await withTrustOfToday(ctx.db.manager, source.pinned);
  const pinned = request.currentVersion ? await pinCurrent(ctx, run) : await requireUsable(ctx, former);
  const definition = pinned.byId(run.definitionId);
  const course = await findCourse(ctx.db.manager, source, definition, request);
  const { point, eachCall } = course;
  const fresh = composeRun(ctx.actor, pinned, definition.name, {
    ...course.values,
    files: run.files?.map((value) => ({ value })),
    keptFiles: await findGivenFiles(ctx.db.manager, run.id),
  });
  const { conversationId, scheduledAt, context, prelude, restored } = run;
  const privateTo = run.privateTo ? ctx.actor.userId : fresh.privateTo;
  const kept = {
    conversationId,
    privateTo,
    scheduledAt,
    context,
    prelude,
    restored,
    ...dispatchOfRetry(run, definition),
  };
  if (request.currentVersion) await requireReusable(ctx, { run, point, pinned: former }, pinned);
  const labels = labelsOfRetry(source, fresh);
  const newRun = asRetry({ ...fresh, ...kept, labels, eachCall, trigger: 'retry' }, definition, run, point);
  return { source, course, pinned, newRun };
}

/** As `planRetry`, but it also throws whatever `retryRun` would refuse for. */
export async function checkRetry(ctx: Context, request: RetryRequest): Promise<RetryPlan> {
  const { source, course, newRun } = await prepareRetry(ctx, request);
  await requireMayStart(ctx.db.manager, newRun);
  return describe(ctx, source.run, course);
}

function isCovered({ confirmed, basis }: RetryInput, effects: SideEffect[], now: string): boolean {
  return effects.length === 0 || (confirmed === true && (basis ?? now) === now);
}

/** A new run that reuses the outputs before a step, and pays for none of them again. */
export async function retryRun(ctx: Context, request: RetryInput): Promise<Run> {
  const { source, course, pinned, newRun: prepared } = await prepareRetry(ctx, request);
  const { run } = source;
  const { point, corrected } = course;
  const toAsk = request.askFirst ? await findSideEffects(ctx.db.manager, run, course.riskPoint) : undefined;
  const newRun = toAsk?.length ? { ...prepared, sentBefore: asSentBefore(toAsk) } : prepared;
  // The calls that it asks about are covered, and no others.
  const input = toAsk ? { ...request, confirmed: true, basis: basisOf(toAsk) } : request;
  // In a bulk retry nobody is at hand to be asked, so the look under the lock is enough.
  const plan = input.listedAt ? undefined : await describe(ctx, run, course);
  if (plan && !isCovered(input, plan.sideEffects, plan.basis)) throw confirmationRequired(course, plan);

  return acceptRun(ctx, pinned, newRun, {
    before: async (manager) => {
      await takeLock(manager, `retry:${run.firstTryId}`);
      await requireNotOvertaken(manager, run, input);
      await requireNoOpenRetry(manager, run);
      await requireCleanedUp(manager, run);
      const again = await findRetryPoint(manager, run, source.pinned.byId(run.definitionId), {
        step: input.from,
        visit: input.fromVisit,
      });
      if (again.visit < source.point.visit)
        throw new ForgeError('CONFLICT', 'Steps of this run were undone just now. Look at that first.');
      // Again under the lock: another retry may have come and gone since.
      const effects = await findSideEffects(manager, run, course.riskPoint);
      if (!isCovered(input, effects, basisOf(effects))) {
        throw input.listedAt
          ? confirmationRequired(course, await describe(ctx, run, course))
          : new ForgeError('CONFLICT', 'This run was retried just now. Look at that retry first.');
      }
      if (run.conversationId) await requireIdle(manager, run.conversationId);
    },
    after: async (manager) => {
      await carryOver(manager, newRun);
      if (newRun.issueId) await takeUpIssue(manager, run, newRun);
      await recordAudit(manager, ctx.actor, {
        action: 'run.retried',
        subject: { type: 'run', id: run.id, name: pinned.byId(run.definitionId).name },
        details: {
          retry: newRun.id,
          from: point.stepId,
          confirmed: !toAsk && input.confirmed === true,
          ...(toAsk && { askFirst: true }),
          ...(corrected.length > 0 && { corrected }),
        },
      });
    },
  });
}

export function describeRisk({ stepId, sideEffects }: Pick<RetryPlan, 'stepId' | 'sideEffects'>): string {
  const tools = [...new Set(sideEffects.map((effect) => effect.tool))].join(', ');
  const calls = sideEffects.length === 1 ? 'a call that was' : `${sideEffects.length} calls that were`;
  return `Retrying from ${stepId} can repeat ${calls} already made: ${tools}.`;
}

function confirmationRequired({ point }: Course, { sideEffects, basis, notes }: RetryPlan): ForgeError {
  return new ForgeError(
    'CONFIRMATION_REQUIRED',
    [...notes, describeRisk({ stepId: point.stepId, sideEffects })].join(' '),
    {
      sideEffects,
      basis,
    },
  );
}

/** That there is a side effect must be said even where the run that had it is hidden; what it was must not. */
async function withoutHidden(ctx: Context, effects: SideEffect[]): Promise<SideEffect[]> {
  if (effects.length === 0) return [];
  const runs = await findRuns(ctx, [...new Set(effects.map((effect) => effect.runId))]);
  const visible = new Set(runs.map((run) => run.id));
  const hidden = { runId: '', stepId: '', tool: 'a call in a run that you cannot see', args: {} };
  return effects.map((effect) => (visible.has(effect.runId) ? effect : { ...effect, ...hidden }));
}
