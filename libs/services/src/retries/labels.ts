import { emptyScope, fillLabels, joinLabels, type Labels } from '@forge/domain';
import type { NewRun } from '../runs/compose';
import type { Source } from './source';

/** A retry keeps the run's labels, except those that were filled in from a value which it corrects. */
export function labelsOfRetry({ run, pinned }: Source, fresh: NewRun): Labels | null {
  const definition = pinned.byId(run.definitionId);
  const filledFrom = ({ vars, input }: Pick<NewRun, 'vars' | 'input'>): Labels =>
    fillLabels(definition.labels, { ...emptyScope(vars, input), config: pinned.configOf(definition) });
  const [before, after] = [filledFrom(run), filledFrom(fresh)];
  // One that its template did not give was given by whoever started the run.
  const kept = Object.entries(run.labels ?? {}).filter(
    ([name, value]) => before[name] !== value || after[name] === value,
  );
  return joinLabels(fresh.labels, Object.fromEntries(kept));
}
