import { filesIn, type FileValue, ForgeError, hasCleanup, hasEnded, LIMITS } from '@forge/domain';
import {
  asRetry,
  awaitCleanup,
  type Call,
  carryOver,
  composeChild,
  FileRefused,
  findHeldFiles,
  findRetryPoint,
  findSideEffects,
  insertRun,
  requireFiles,
  Run,
  type NewRun,
} from '@forge/services';
import {
  getRow,
  readApprovalOptions,
  resumeInput,
  type RunTransaction,
  updateCall,
  workflowInputOf,
  withinIdsOf,
} from '@forge/services/journal';
import { asStepFailure, failureOf, StepFailure } from '../failures';
import { eachCallAround, type Work } from '../work/work';
import type { CallProgress } from './progress';

/** Commits the child's row. The workflow then starts it, under that row's id. */
export async function startChild(tx: RunTransaction, work: Work, call: Call): Promise<CallProgress> {
  const { attempt } = work.ref;
  const retryOf = call.request.type === 'run' ? call.request.retryOf : undefined;
  const wait = retryOf ? await awaitCleanup(tx, retryOf) : undefined;
  if (wait) return wait;
  let newRun: NewRun;
  try {
    newRun = await composeFor(tx, work, call);
    await insertRun(tx.manager, newRun);
  } catch (error) {
    const isRefusal = [StepFailure, ForgeError, FileRefused].some((kind) => error instanceof kind);
    const refused = isRefusal ? asStepFailure(error) : undefined;
    if (!refused) throw error;
    return {
      kind: 'closed',
      call: await updateCall(tx, call, { status: 'failed', attempt, error: refused.failure }),
    };
  }

  if (newRun.retryOf) await carryOver(tx.manager, newRun);
  const changes = { status: 'started', sends: 1, attempt, childRunId: newRun.id, startedAt: tx.now } as const;
  return followChild(tx, work, await updateCall(tx, call, changes), newRun.id);
}

/** Blocks and branches have a limit of their own. */
async function countCallers(tx: RunTransaction, lineage: string[]): Promise<number> {
  return (await tx.query('SELECT FROM runs WHERE id = ANY($1) AND part IS NULL', [lineage])).length;
}

/**
 * A child's `run.files`, checked before it can act on a false one. A step may pass on the mere value of
 * another run's file, as from `lastRun`, except to a variable that takes a file.
 */
async function filesPassed(
  tx: RunTransaction,
  { plan, step }: Work,
  { definitionId, input, vars }: NewRun,
): Promise<FileValue[] | null> {
  const named = filesIn([input, vars]);
  const held = await findHeldFiles(
    tx.manager,
    plan.run,
    named.map(({ file }) => file),
  );
  const { variables = {} } = plan.pinned.byId(definitionId);
  const wanted = filesIn(Object.keys(vars).map((name) => variables[name]?.type === 'file' && vars[name]));
  const files =
    'prompt' in step
      ? named
      : named.filter(({ file }) => held.has(file) || wanted.some((each) => each.file === file));
  await requireFiles(tx.manager, plan.run, files);
  return files.length > 0 ? files : null;
}

async function composeFor(tx: RunTransaction, work: Work, { name, request }: Call): Promise<NewRun> {
  if (request.type !== 'run') throw new RangeError('Only a run has a child');
  const { run, pinned } = work.plan;
  if (run.lineage.length > LIMITS.runDepth && (await countCallers(tx, run.lineage)) > LIMITS.runDepth) {
    throw new StepFailure(
      'depth_limit',
      `${name} was not started: runs may nest only ${LIMITS.runDepth} deep.`,
    );
  }
  const options = await readApprovalOptions(tx, work.step, work.ref);
  const around = eachCallAround(work.plan, work.ref);
  const child = composeChild(work.plan, name, { vars: request.args, input: request.input }, work.trusted);
  const newRun = {
    ...child,
    callerIds: withinIdsOf(run, work.agentId),
    files: await filesPassed(tx, work, child),
    eachCall: options?.eachCall ? [options, ...(around ?? [])] : around,
  };
  if (!request.retryOf) return newRun;

  // A retry of the step takes the failed child up where it failed.
  const failed = await getRow(tx.manager, Run, { id: request.retryOf });
  const { document } = pinned.get('runnable', name);
  const point = await findRetryPoint(tx.manager, failed, document);
  const [effect] = await findSideEffects(tx.manager, failed, point);
  if (!effect) return asRetry(newRun, document, failed, point);
  throw new StepFailure(
    'not_allowed',
    `${name} was not tried again, as that could repeat its call of ${effect.tool}. ${failed.error?.message ?? ''}`,
  );
}

export async function followChild(
  tx: RunTransaction,
  work: Work,
  call: Call,
  childRunId: string,
): Promise<CallProgress> {
  const child = await getRow(tx.manager, Run, { id: childRunId });
  if (!hasEnded(child.status)) {
    const input = workflowInputOf(child, work.plan.pinned.byId(child.definitionId));
    // One that has begun has lost its workflow.
    return { kind: 'child', run: child.status === 'queued' ? input : await resumeInput(tx.manager, input) };
  }
  const wait =
    !child.part &&
    hasCleanup(work.plan.pinned.byId(child.definitionId)) &&
    (await awaitCleanup(tx, child.id));
  return wait || { kind: 'closed', call: await updateCall(tx, call, outcomeOf(call, child)) };
}

function outcomeOf({ kind, name }: Call, { status, output, error }: Run): Partial<Call> {
  if (status === 'succeeded') return { status: 'succeeded', result: { text: '', structured: output } };
  if (kind === 'part')
    return { status: status === 'rejected' ? 'denied' : status === 'failed' ? 'failed' : 'abandoned', error };
  const message = `${name} ${status === 'failed' ? 'failed' : `was ${status}`}. ${error?.message ?? ''}`;
  if (status === 'rejected') return { status: 'denied', error: failureOf('rejected', message) };
  // What a person stopped, or chose not to repeat, or a budget refused, is not for a retry to start again.
  const deliberate =
    error?.code === 'cancelled' || error?.code === 'unknown_outcome' || error?.code === 'over_budget';
  return { status: 'failed', error: failureOf(deliberate ? error.code : 'child_failed', message) };
}
