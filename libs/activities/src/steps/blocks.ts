import {
  type ApprovalOptions,
  asPart,
  type InnerPart,
  type Json,
  listsIn,
  type Step,
  stepKind,
  type StepOf,
} from '@forge/domain';
import {
  asRetry,
  type Call,
  carryOver,
  composePart,
  findItemOrigin,
  findPastParts,
  findSideEffects,
  insertRun,
  type PastPart,
  type NewRun,
  takeoverOf,
} from '@forge/services';
import {
  addCalls,
  endRun,
  readApprovalOptions,
  readCalls,
  type RunTransaction,
} from '@forge/services/journal';
import { followChild } from '../calls/child';
import type { CallProgress } from '../calls/progress';
import { failureOf, Rejection, StepFailure } from '../failures';
import type { Performed, StepHandler } from '../work/step-handler';
import type { Work } from '../work/work';

type Holder = StepOf<'steps'> | StepOf<'parallel'>;

/** A branch's name. Undefined stands for a block's only list. */
type Branch = string | undefined;

const keyOf = (branch: Branch): string => (branch === undefined ? 'block' : `branch:${branch}`);
const races = (step: Holder): boolean => 'first' in step && step.first === true;

/** A block, or branches. Each is one call of the visit, and a run of its own under this one. */
export const holderStep: StepHandler<Holder, { steps: string[]; item?: Json }> = {
  prepare: (step, { item }) => ({
    steps: listsIn<Step>(step).flatMap(({ steps }) => steps.map(labelOf)),
    ...(step.each !== undefined && { item }),
  }),

  async perform(work, step) {
    const branches = listsIn<Step>(step).map(({ branch }) => branch);
    const progress = await work.commit(async (tx) => {
      const stored = await followParts(tx, work, branches);
      const isWon = races(step) && stored.some((each) => closedCall(each)?.status === 'succeeded');
      const due = branches.filter((_, index) => !isWon && isDue(work, stored[index]));
      if (due.length === 0) return stored;
      await startParts(tx, work, step, due, stored.some(Boolean));
      return followParts(tx, work, branches);
    });
    const open = progress.filter((each) => each?.progress.kind !== 'closed').flatMap((each) => each ?? []);
    if (open[0] && 'steps' in step) return open[0].progress as Performed;
    if (open[0]) return { kind: 'calls', calls: open.map(({ number }) => number) };
    return {
      kind: 'output',
      value: outputOf(
        step,
        progress.flatMap((each) => closedCall(each) ?? []),
      ),
    };
  },
};

function labelOf(step: Step): string {
  const kind = stepKind(step);
  return `${step.id} (${'tool' in step ? step.tool : 'call' in step ? `runs ${step.call}` : kind})`;
}

type Followed = { number: number; progress: CallProgress } | undefined;

function closedCall(followed: Followed): Call | undefined {
  return followed?.progress.kind === 'closed' ? followed.progress.call : undefined;
}

/** It has not been started, or went wrong in an earlier attempt. */
function isDue({ ref }: Work, followed: Followed): boolean {
  const call = closedCall(followed);
  return !followed || (call !== undefined && call.status !== 'succeeded' && call.attempt < ref.attempt);
}

/** How the latest call of each branch stands. */
async function followParts(tx: RunTransaction, work: Work, branches: Branch[]): Promise<Followed[]> {
  const calls = await readCalls(tx.manager, work.ref, { kind: 'part' });
  const followed: Followed[] = [];
  for (const branch of branches) {
    const call = calls.findLast(({ key }) => key === keyOf(branch));
    const isOpen = call?.status === 'started' && call.childRunId;
    followed.push(
      call && {
        number: call.number,
        progress: isOpen ? await followChild(tx, work, call, isOpen) : { kind: 'closed', call },
      },
    );
  }
  return followed;
}

/** What this visit takes up: its own earlier attempt, or the visit that its run retries. */
async function pastPartsOf(
  tx: RunTransaction,
  { plan, ref, isItem }: Work,
  again: boolean,
): Promise<PastPart[]> {
  if (again) return findPastParts(tx.manager, ref, null);
  const takeover = takeoverOf(plan.run, ref);
  const holder =
    takeover && (isItem ? await findItemOrigin(tx.manager, ref) : { ...takeover, item: ref.item });
  return holder ? findPastParts(tx.manager, holder, takeover.from) : [];
}

/** Nobody has confirmed a step's own retry, so it repeats no side effect. */
async function requireHarmless(tx: RunTransaction, { run, point }: PastPart): Promise<void> {
  const [effect] = point ? await findSideEffects(tx.manager, run, point) : [];
  if (!effect) return;
  const message = `It was not tried again, as that could repeat the call of ${effect.tool} in ${effect.stepId}.`;
  throw new StepFailure('not_allowed', `${message} ${run.error?.message ?? ''}`);
}

function composeOf(
  { plan, ref }: Work,
  step: Holder,
  options: ApprovalOptions | undefined,
  branch: Branch,
  past: PastPart | undefined,
): NewRun {
  const { stepId, visit, item } = ref;
  const part: InnerPart = { kind: 'inner', stepId, branch, visit, item, ...(races(step) && { races: true }) };
  const fresh = composePart(plan, part);
  const newRun = options?.eachCall ? { ...fresh, eachCall: [options, ...(fresh.eachCall ?? [])] } : fresh;
  if (!past) return newRun;
  const { run, point, visits } = past;
  if (point) return asRetry(newRun, asPart(plan.pinned.byId(run.definitionId), part), run, point);
  const position = { ...newRun.position, visit: visits.length + 1 };
  return { ...newRun, position, retryOf: run.id, firstTryId: run.firstTryId };
}

/** All in one transaction, so that a branch which ends finds the others. */
async function startParts(
  tx: RunTransaction,
  work: Work,
  step: Holder,
  due: Branch[],
  again: boolean,
): Promise<void> {
  const pastParts = await pastPartsOf(tx, work, again);
  const options = await readApprovalOptions(tx, step, work.ref);
  const finished: string[] = [];
  let number = (await readCalls(tx.manager, work.ref)).at(-1)?.number ?? 0;
  for (const branch of due) {
    const past = pastParts.find(({ run }) => run.part.branch === branch);
    if (past && again) await requireHarmless(tx, past);
    const newRun = composeOf(work, step, options, branch, past);
    await insertRun(tx.manager, newRun);
    if (past) await carryOver(tx.manager, newRun);
    if (past && !past.point) finished.push(newRun.id);
    await addCalls(tx, [
      {
        ...work.callKey(++number),
        key: keyOf(branch),
        kind: 'part',
        name: branch ?? step.id,
        status: 'started',
        attempt: work.ref.attempt,
        repeatable: false,
        gate: 'none',
        request: { type: 'run', args: {}, input: null },
        childRunId: newRun.id,
        startedAt: tx.now,
      },
    ]);
  }
  for (const runId of finished) await endRun(tx, runId, { status: 'succeeded' });
  tx.reconsider(work.ref.runId);
}

/** What a person stopped, or chose not to repeat, and what no further attempt can mend. */
const FINAL = ['cancelled', 'unknown_outcome', 'spend_cap', 'over_budget', 'access_lost'];

function outputOf(step: Holder, calls: Call[]): Json {
  const succeeded = calls.filter(({ status }) => status === 'succeeded');
  if (races(step) ? succeeded.length > 0 : succeeded.length === calls.length) {
    const outputs = succeeded.map(({ name, result }): [string, Json] => [name, result?.structured ?? null]);
    return 'steps' in step ? (outputs[0]?.[1] ?? null) : Object.fromEntries(outputs);
  }
  // Those that were only stopped because of another are not the cause.
  const causes = calls.filter(({ error }) => error && error.code !== 'branch_failed');
  const cause = causes.find(({ status }) => status === 'failed') ?? causes[0];
  const code = cause?.error?.code ?? 'branch_failed';
  const message = causes
    .map(({ name, error }) => ('steps' in step ? error?.message : `Branch ${name}: ${error?.message}`))
    .join(' ');
  if (cause?.status === 'denied') throw new Rejection(failureOf(code, message));
  throw new StepFailure(code, message, FINAL.includes(code) ? 'final' : 'retryable');
}
