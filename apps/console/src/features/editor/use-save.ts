import { readDraft, type Runnable } from '@forge/domain';
import { useNavigate } from '@tanstack/react-router';
import { useState } from 'react';
import { client } from '../../api/client';
import { readError } from '../../api/errors';
import { notifyDone } from '../../ui/notify';
import { asRunnable } from '../definitions/documents';
import type { Conflict } from './conflict-dialog';
import type { Base } from './context';
import { EditableDocument } from './editor.generated';
import { check, type Problem, type Source } from './problems';
import { saveVersion } from './save-version';
import { problemOf } from './unfinished';
import type { DraftState, Origin } from './use-draft';
import { PAGES } from './words';

type Next = 'view' | 'triggers';

export interface Saving {
  save: () => void;
  /** Goes on to the saved version's Triggers step, in place of its view. */
  saveForTriggers: () => void;
  busy: boolean;
  error: unknown;
  conflict: Conflict | undefined;
}

/** Undefined if it has been deleted. */
async function latestOf(name: string): Promise<Base | undefined> {
  try {
    const { data } = await client.query({
      query: EditableDocument,
      variables: { name },
      fetchPolicy: 'no-cache',
    });
    return data && { ...data.definition, document: asRunnable(data.definition.document) };
  } catch (error) {
    if (readError(error).code === 'NOT_FOUND') return undefined;
    throw error;
  }
}

export function useSave(state: DraftState, show: (problem: Problem) => void): Saving {
  const navigate = useNavigate();
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const [conflict, setConflict] = useState<Conflict>();

  async function attempt(source: Source, origin: Origin, then: Next): Promise<void> {
    const { base, renames } = origin;
    const checked = await check(source, base?.document);
    const fault = checked.problems.find(({ severity }) => severity === 'error');
    if (fault) {
      state.refuse(checked);
      return show(fault);
    }
    const mine = typeof source === 'string' ? readDraft(source) : source;
    if (!mine) throw new Error('The editor holds one agent or workflow.');
    try {
      notifyDone(await saveVersion(mine, base?.version ?? 0, origin));
    } catch (failure) {
      if (!base || readError(failure).code !== 'CONFLICT') throw failure;
      const latest = await latestOf(mine.name);
      const next = { base: latest, renames: [], untrusted: origin.untrusted || !base.trusted };
      const onResolve = (draft: Runnable, andSave: boolean): void => {
        setConflict(undefined);
        state.rebase(draft, next);
        if (andSave) run(draft, next, then);
      };
      return setConflict({
        base,
        mine,
        renames,
        latest,
        untrusted: next.untrusted,
        onResolve,
        onClose: () => setConflict(undefined),
      });
    }
    const { view } = PAGES[mine.kind];
    const saved = { params: { name: mine.name }, ignoreBlocker: true };
    if (then === 'view') await navigate({ ...saved, to: view });
    else await navigate({ ...saved, to: `${view}/edit`, search: { step: 'triggers' }, replace: true });
  }

  function run(source: Source, origin: Origin, then: Next): void {
    setBusy(true);
    setError(undefined);
    void attempt(source, origin, then)
      .catch((failure: unknown) => {
        setError(failure);
        scrollTo({ top: 0 });
      })
      .finally(() => setBusy(false));
  }

  function save(then: Next): void {
    const [unfinished] = state.unfinished;
    if (unfinished) show(problemOf(unfinished));
    else if (!busy && !conflict) run(state.source, state.origin, then);
  }

  return { save: () => save('view'), saveForTriggers: () => save('triggers'), busy, error, conflict };
}
