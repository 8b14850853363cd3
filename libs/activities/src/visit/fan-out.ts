import { canonicalJson, hasEnded, type Json, LIMITS, listOf, type Scope } from '@forge/domain';
import {
  addItems,
  type Item,
  type ItemState,
  readItems,
  readItemStates,
  readVisit,
} from '@forge/services/journal';
import { asStepFailure, failureOf, Rejection, StepFailure } from '../failures';
import { handlerOf, type Performed } from '../work/step-handler';
import type { Work } from '../work/work';

const MB = 1024 * 1024;

/** Fills in every item now, so that an approval shows exactly what each will do. */
export async function prepareItems(work: Work, scope: Scope): Promise<void> {
  const values = listOf(work.step.each ?? [], scope);
  if (values.length > LIMITS.fanOutItems) {
    throw new StepFailure(
      'bad_value',
      `\`each\` gives ${values.length} items, and the limit is ${LIMITS.fanOutItems}.`,
    );
  }
  const finished = await finishedBefore(work);
  let bytes = 0;
  const items = values.map((value): Item => {
    const item =
      finished.get(canonicalJson(value))?.shift() ?? prepareItem(work, { ...scope, item: value }, value);
    bytes += JSON.stringify(item.input ?? null).length;
    if (bytes > LIMITS.fanOutBytes) {
      throw new StepFailure(
        'bad_value',
        `Filled in, the items come to more than ${LIMITS.fanOutBytes / MB} MB.`,
      );
    }
    return item;
  });
  work.defer((tx) => addItems(tx, work.ref, items));
}

function prepareItem({ step, plan }: Work, scope: Scope, value: Json): Item {
  try {
    return { value, status: 'queued', input: handlerOf(step).prepare(step, scope, plan) };
  } catch (error) {
    const failed = asStepFailure(error);
    if (!failed) throw error;
    return { value, status: 'failed', error: failed.failure };
  }
}

/** In a retry from this step, the items that succeeded before the step failed, by their value. */
async function finishedBefore({ plan: { run }, ref, db }: Work): Promise<Map<string, Item[]>> {
  const finished = new Map<string, Item[]>();
  if (!run.retryOf || ref.visit !== run.position.visit) return finished;
  const earlier = await readVisit(db, { ...ref, runId: run.retryOf });
  if (earlier?.status === 'succeeded') return finished;

  for (const item of await readItems(db, run.retryOf, ref.visit)) {
    if (item.status !== 'succeeded') continue;
    const key = canonicalJson(item.value);
    const same = finished.get(key) ?? [];
    same.push({ ...item, reused: true });
    finished.set(key, same);
  }
  return finished;
}

/** Hands the workflow the items that are left, or, when none are, gathers their results. */
export async function gatherItems(work: Work): Promise<Performed> {
  const { runId, visit } = work.ref;
  await work.flush();
  const states = await readItemStates(work.db, runId, visit);
  const failed =
    work.step.onItemError === 'continue'
      ? []
      : states.filter(({ error, status }) => error && hasEnded(status));

  const left = states.filter(
    ({ status }) => !hasEnded(status) && (failed.length === 0 || status !== 'queued'),
  );
  if (left.length > 0) return { kind: 'items', items: left.map(({ item }) => item) };
  if (failed[0]) throw failureOfItems(failed[0], failed.length, states.length);

  if (states.reduce((sum, { outputBytes }) => sum + outputBytes, 0) > LIMITS.valueBytes) {
    throw new StepFailure('bad_value', `The items' outputs come to more than ${LIMITS.valueBytes / MB} MB.`);
  }
  const items = await readItems(work.db, runId, visit);
  const value = items.map(({ value, status, output, error }) => ({
    item: value,
    status,
    output: output ?? null,
    error: error?.message ?? null,
  }));
  return { kind: 'output', value };
}

function failureOfItems({ item, status, error }: ItemState, failed: number, total: number): Error {
  const others = failed > 1 ? ` (and ${failed - 1} more)` : '';
  const message = `Item ${item + 1} of ${total}${others}: ${error?.message}`;
  return status === 'rejected'
    ? new Rejection(failureOf(error?.code ?? 'rejected', message))
    : new StepFailure('item_failed', message);
}
