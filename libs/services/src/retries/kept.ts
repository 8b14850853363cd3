import { allStepsOf, flatSteps, ForgeError, type ReusedVisit, type Runnable, type Step } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Run } from '../journal/entities';
import { findRetryPoint, type RetryPoint } from '../runs/retry-point';
import { surveyTakeover } from '../runs/takeover';

/** A step whose work a retry would reuse. */
export interface Kept {
  step: Step;
  /** The run's own visit that it is, or is in. */
  visit: number;
  /** A skipped step rests on its `if` alone, and finished items on all but the `each` that listed them. */
  extent: 'whole' | 'skipped' | 'items';
}

interface Retried {
  manager: EntityManager;
  run: Run;
  definition: Runnable;
}

/** In the order of the run's visits. */
export async function findKept({ manager, run, definition }: Retried, point: RetryPoint): Promise<Kept[]> {
  const steps = new Map(allStepsOf(definition).map((step) => [step.id, step]));
  const keep = (stepId: string | undefined, visit: number, extent: Kept['extent']): Kept[] => {
    const step = steps.get(stepId ?? '');
    if (!step) return [];
    const held = extent === 'skipped' ? [] : flatSteps({ steps: [step] }).slice(1);
    return [{ step, visit, extent }, ...held.map((each): Kept => ({ step: each, visit, extent: 'whole' }))];
  };
  const keepVisit = ({ stepId, status }: ReusedVisit, visit: number): Kept[] =>
    keep(stepId, visit, status === 'skipped' ? 'skipped' : 'whole');

  const { items, parts } = await surveyTakeover(manager, run.id, point);
  const resumed = new Map(parts.map((part) => [part.run.id, part.point?.stepId])).set(run.id, point.stepId);
  const withItems = new Set(items.map(({ runId }) => resumed.get(runId)));
  return [
    ...point.reused.flatMap((visit, index) => keepVisit(visit, index + 1)),
    ...parts
      .flatMap((part) => part.point?.reused ?? part.visits)
      .flatMap((each) => keepVisit(each, point.visit)),
    ...[...withItems].flatMap((stepId) => keep(stepId, point.visit, 'items')),
  ];
}

/** Back from `point`, to where the retry reuses nothing that `isSpoilt`. `spoilt` is the first such step. */
export async function goBack(
  retried: Retried,
  point: RetryPoint,
  isSpoilt: (kept: Kept) => boolean,
): Promise<{ point: RetryPoint; spoilt?: Step }> {
  const first = (await findKept(retried, point)).find(isSpoilt);
  if (!first) return { point };
  const { step: spoilt, visit } = first;
  const stepId = point.reused[visit - 1]?.stepId ?? point.stepId;
  const afresh = { stepId, visit, reused: point.reused.slice(0, visit - 1), resumesFrom: null };
  if (spoilt.id === stepId) return { point: afresh, spoilt };

  // A block keeps the steps before that one, unless the run never reached it, or another branch is spoilt too.
  const { manager, run, definition } = retried;
  const within = await findRetryPoint(manager, run, definition, { step: spoilt.id, visit }).catch(
    (error: unknown) => (error instanceof ForgeError ? undefined : Promise.reject(error as Error)),
  );
  const isSound = within && !(await findKept(retried, within)).some(isSpoilt);
  return { point: isSound ? within : afresh, spoilt };
}
