import { canonicalJson, groupBy, hasEnded, type Json, LIMITS, listOf, type Scope } from '@forge/domain';
import { findPastItems, takeoverOf } from '@forge/services';
import { addItems, type Item, type ItemState, readItems, readItemStates } from '@forge/services/journal';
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
  const earlier = await itemsBefore(work);
  let bytes = 0;
  const items = values.map((value): Item => {
    const past = earlier.get(canonicalJson(value))?.shift();
    const item = past?.reused
      ? past
      : { ...prepareItem(work, { ...scope, item: value }, value), origin: past?.origin };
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

/** In a retry from this step, by their value: the items that are kept, and then those whose blocks are taken up. */
async function itemsBefore({ plan: { run }, ref, db }: Work): Promise<Map<string, Item[]>> {
  const takeover = takeoverOf(run, ref);
  if (!takeover) return new Map();
  const items = await readItems(db, takeover.runId, takeover.visit);
  const past = (await findPastItems(db, takeover))
    .flatMap(({ item, fate, origin }): Item[] => {
      const stored = items[item];
      return stored && fate !== 'fresh' ? [{ ...stored, origin, reused: fate === 'kept' }] : [];
    })
    .sort((a, b) => Number(b.reused) - Number(a.reused));
  return groupBy(past, ({ value }) => canonicalJson(value));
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

  // Those that have begun come first, as they count towards the step's concurrency already.
  const left = [
    ...states.filter(({ status }) => !hasEnded(status) && status !== 'queued'),
    ...states.filter(({ status }) => status === 'queued' && failed.length === 0),
  ];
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
    : new StepFailure(error?.code === 'over_budget' ? error.code : 'item_failed', message);
}
