import { type Trial, WHOLE_STEP } from '@forge/domain';
import { loadPlan, type RunPlan, type VisitKey } from '@forge/services/journal';
import type { EntityManager } from 'typeorm';

/** Past any visit's number. */
const END = 2 ** 31 - 2;

/** The visits of one run that a step can look back on: those between the two numbers. */
interface Frame {
  runId: string;
  after: number;
  before: number;
  /** The item of the visit `before` that the step is within. */
  item: number;
}

/** A step's own run, and then each that it is a part of. An ended run is all in view, and a clean-up's undos are not. */
export function framesOf({ run, enclosing }: RunPlan, { visit, item }: VisitKey): Frame[] {
  let place = { before: visit, item };
  return [run, ...enclosing].map(({ id, part }) => {
    const frame = { runId: id, after: part?.kind === 'cleanup' ? part.undos : 0, ...place };
    place =
      part?.kind === 'inner' ? { before: part.visit, item: part.item } : { before: END, item: WHOLE_STEP };
    return frame;
  });
}

/** What a tried step sees of the earlier run. */
export async function framesOfSource(db: EntityManager, trial: Trial | undefined): Promise<Frame[]> {
  const source = trial?.source;
  const plan = source && (await loadPlan(db, source.runId));
  return plan ? framesOf(plan, { ...source, item: WHOLE_STEP }) : [];
}

export function isOfEndedRun({ before }: Frame): boolean {
  return before === END;
}

/** What the nearest frame that has anything gives. */
export async function nearest<T>(
  frames: Frame[],
  read: (frame: Frame) => Promise<T | undefined>,
): Promise<T | undefined> {
  for (const frame of frames) {
    const found = await read(frame);
    if (found !== undefined) return found;
  }
  return undefined;
}
