import { describePreview, isJsonObject, type Json, readUndoId, valueOfText, WHOLE_STEP } from '@forge/domain';
import { findDeed, findUndo, Visit } from '@forge/services';
import { findRows, loadPlan, type RunPlan, type VisitKey } from '@forge/services/journal';
import { outputOf } from './output';
import type { Work } from './work';

/** The visit or item that an undo, or the question before it, is about. */
interface Undoing {
  plan: RunPlan;
  of: VisitKey;
  stepId: string;
  /** For the question, what the step sent, in words. */
  output: Json;
  /** False if the outcome has become known and needs no question, or the step was not carried out after all. */
  isDue: boolean;
}

const loaded = new WeakMap<Work, Promise<Undoing>>();

/** Undefined for any other step. */
export function undoingOf(work: Work): Promise<Undoing> | undefined {
  if (!readUndoId(work.step.id).role) return undefined;
  const undoing = loaded.get(work) ?? load(work);
  loaded.set(work, undoing);
  return undoing;
}

async function readRow({ db }: Work, { runId, visit, item }: VisitKey): Promise<Visit | undefined> {
  return (await findRows(db, Visit, { runId, number: visit, item }))[0];
}

async function load(work: Work): Promise<Undoing> {
  const { db, ref } = work;
  const { stepId, role } = readUndoId(ref.stepId);
  const of = (await findUndo(db, ref.runId, ref.visit))?.of;
  const [visit, plan] = of ? [await readRow(work, of), await loadPlan(db, of.runId)] : [];
  if (!of || !visit || !plan) throw new RangeError('The visit that is to be undone has gone');
  const about = { plan, of, stepId };
  const deed = await findDeed(db, of, visit.status);
  if (role === 'check')
    return { ...about, output: describePreview(visit.input ?? {}), isDue: deed.outcome === 'unknown' };

  const before = await readRow(work, { runId: ref.runId, visit: ref.visit - 1, item: WHOLE_STEP });
  const question = before && readUndoId(before.stepId).role === 'check' ? before : undefined;
  if (deed.outcome === 'done' && question?.status !== 'rejected') {
    const output = deed.result ? outputOf(deed.result) : visit.output;
    return { ...about, output, isDue: true };
  }
  const values = question?.answer?.values;
  const given = isJsonObject(values) && typeof values.output === 'string' ? valueOfText(values.output) : null;
  return { ...about, output: given, isDue: deed.outcome === 'unknown' && question?.status === 'succeeded' };
}
