import {
  cutText,
  formatDuration,
  hasEnded,
  isJudged,
  type ItemVerdict,
  LIMITS,
  markByRule,
  nameOfScorer,
  parseDuration,
  toText,
} from '@forge/domain';
import {
  type EvaluationCase,
  type EvaluationRun,
  findEvaluationRun,
  findOpenCase,
  nextCases,
  observe,
  type Platform,
  readSharedCaps,
  Run,
  startCase,
  stopCaseRun,
  updateCase,
} from '@forge/services';
import { findRows } from '@forge/services/journal';
import { StepFailure, UNEXPLAINED } from '../failures';
import { ENDED } from '../harness';
import { AGAIN, type Job } from './job';
import { judge } from './judge';

interface Open {
  evaluation: EvaluationRun;
  open: EvaluationCase;
}

async function findOpen(platform: Platform, id: string, number: number): Promise<Open | undefined> {
  const [evaluation, open] = await Promise.all([
    findEvaluationRun(platform, id),
    findOpenCase(platform, id, number),
  ]);
  return evaluation && open && { evaluation, open };
}

/** The run's end wakes the case. One that takes too long is stopped. */
async function awaitRun(
  platform: Platform,
  evaluation: EvaluationRun,
  { id, createdAt }: Run,
): Promise<ItemVerdict> {
  const { timeout } = evaluation.settings;
  const limitMs = timeout ? parseDuration(timeout) : LIMITS.defaultCaseMs;
  const forMs = createdAt.getTime() + limitMs - Date.now();
  if (forMs > 0) return { kind: 'wait', key: id, forMs };
  const message = `It did not finish within ${formatDuration(limitMs)}, its evaluation's time for a case.`;
  await stopCaseRun(platform, evaluation, id, { code: 'timeout', message });
  return AGAIN;
}

async function score(
  platform: Platform,
  { evaluation, open }: Open,
  run: Run,
  signal: AbortSignal,
): Promise<ItemVerdict> {
  const { given } = open;
  const seen = await observe(platform, run);
  const output = cutText(toText(run.output ?? ''), LIMITS.caseOutputChars);
  const scores = [...open.scores];
  for (const scorer of evaluation.settings.scorers.slice(scores.length)) {
    const modelLabelled = isJudged(scorer.type);
    // What is paid for already is not lost to this call's failure.
    if (modelLabelled) await updateCase(platform, evaluation, open, { output, scores });
    const mark =
      markByRule(scorer, given, seen) ??
      (await judge(platform, evaluation, { item: open.number, scorer, given, seen }, signal));
    if ('kind' in mark) {
      if (mark.kind !== 'spent') return mark;
      const error = mark.why ?? "It was not judged, as that could pass the evaluation's spend cap.";
      await updateCase(platform, evaluation, open, { status: 'failed', error, capped: true });
      return ENDED;
    }
    scores.push({ ...mark, scorer: nameOfScorer(scorer), modelLabelled });
  }
  const status = scores.every(({ passed }) => passed) ? 'passed' : 'failed';
  await updateCase(platform, evaluation, open, { status, output, scores, error: null });
  return ENDED;
}

/** Where the evaluation has no cap, the run met its own, which does say something of its version. */
async function metEvaluationCap({ db }: Platform, { id }: EvaluationRun, { error }: Run): Promise<boolean> {
  if (error?.code !== 'spend_cap') return error?.code === 'over_budget';
  const [cap] = await readSharedCaps(db.manager, [id]);
  return typeof cap?.capUsd === 'number';
}

/** Each case is an ordinary run, which is scored once it has ended. A case that errs fails. */
export const evaluate: Job = {
  next: nextCases,

  async advance(platform, { id, item }, signal) {
    const found = await findOpen(platform, id, item);
    if (!found) return ENDED;
    const { evaluation, open } = found;
    if (open.runId === null) return startCase(platform, evaluation, open).then(() => AGAIN);
    const [run] = await findRows(platform.db.manager, Run, { id: open.runId });
    if (!run) throw new StepFailure('lost', 'Its run has been deleted.');
    if (!hasEnded(run.status)) return awaitRun(platform, evaluation, run);
    if (run.status === 'succeeded') return score(platform, found, run, signal);
    await updateCase(platform, evaluation, open, {
      status: 'failed',
      error: run.error?.message ?? `Its run was ${run.status}.`,
      capped: await metEvaluationCap(platform, evaluation, run),
    });
    return ENDED;
  },

  async note(platform, { id, item }, error) {
    const found = await findOpen(platform, id, item);
    if (found) await updateCase(platform, found.evaluation, found.open, { error });
  },

  async giveUp(platform, { id, item }) {
    const found = await findOpen(platform, id, item);
    if (found)
      await updateCase(platform, found.evaluation, found.open, {
        status: 'failed',
        error: found.open.error ?? UNEXPLAINED,
      });
  },
};
