import { type CallResult, type Gate, type Json, toText } from '@forge/domain';
import type { Work } from '../visit/work';

/** They change nothing but the run's own files. */
const CONTAINED = ['files/save', 'chart/render'];
const NOT_MADE = 'This is an evaluation, so the call was not really made. Go on as if it had succeeded.';

/** The run is a case of an evaluation that has no side effects. */
export function isDry({ plan }: Work): boolean {
  return plan.run.rehearsal?.sideEffects === false;
}

/** In such a run, a call is sent only if it changes nothing and needs nobody's approval. */
export function unlessDry(
  work: Work,
  gate: Gate,
  { name = '', readOnly }: { name?: string; readOnly: boolean },
): Gate {
  const contained = CONTAINED.includes(name) && !work.plan.pinned.has('mcpServer', name.replace(/\/.*/, ''));
  return isDry(work) && (gate !== 'none' || !(readOnly || contained)) ? 'stub' : gate;
}

/** What the evaluation gives under the first of these names that it has. */
export function stubOf({ plan }: Work, ...names: string[]): Json | undefined {
  const stubs = plan.run.rehearsal?.stubs ?? {};
  const name = names.find((each) => Object.hasOwn(stubs, each));
  return name === undefined ? undefined : stubs[name];
}

export function stubbedResult(work: Work, name: string): CallResult {
  const { step } = work;
  const stub = 'prompt' in step ? stubOf(work, name) : stubOf(work, step.id, name);
  if ('http' in step) return { text: '', structured: { status: 200, body: stub ?? {} } };
  if ('prompt' in step) return { text: stub === undefined ? NOT_MADE : toText(stub) };
  return { text: '', structured: stub ?? ('tool' in step ? {} : null) };
}
