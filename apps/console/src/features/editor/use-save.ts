import { readDraft, type Runnable, sameDefinition } from '@forge/domain';
import { useRouter } from '@tanstack/react-router';
import { useLayoutEffect, useRef, useState } from 'react';
import { client } from '../../api/client';
import { readError } from '../../api/errors';
import { notifyDone } from '../../ui/notify';
import { asRunnable } from '../definitions/documents';
import type { Conflict } from './conflict-dialog';
import type { Base } from './context';
import { EditableDocument } from './editor.generated';
import { check, type Problem, type Source } from './problems';
import { type Saved, saveVersion, STILL_UNSAVED } from './save-version';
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

function draftOf(source: Source): Runnable {
  const draft = typeof source === 'string' ? readDraft(source) : source;
  if (!draft)
    throw new Error('Nothing was saved. Make the YAML one valid agent or workflow, and save again.');
  return draft;
}

function hasMovedOn({ source, unfinished }: DraftState, sent: Source, saved: Runnable): boolean {
  if (unfinished.length > 0) return true;
  if (source === sent) return false;
  const draft = typeof source === 'string' ? readDraft(source) : source;
  return !draft || !sameDefinition(draft, saved);
}

export function useSave(state: DraftState, show: (problem: Problem) => void): Saving {
  const router = useRouter();
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const [conflict, setConflict] = useState<Conflict>();
  // The person goes on typing while a save is under way.
  const now = useRef(state);
  useLayoutEffect(() => void (now.current = state));

  async function resolve(base: Base, then: Next): Promise<void> {
    const latest = await latestOf(base.document.name);
    const { source, origin } = now.current;
    const untrusted = origin.untrusted || !base.trusted;
    const onClose = (): void => setConflict(undefined);
    const onResolve: Conflict['onResolve'] = (draft, onto, andSave) => {
      const next = { base: onto, renames: [], untrusted };
      onClose();
      state.rebase(draft, next);
      if (andSave) run(draft, next, then);
    };
    setConflict({
      base,
      mine: draftOf(source),
      renames: origin.renames,
      latest,
      untrusted,
      onResolve,
      onClose,
    });
  }

  async function attempt(source: Source, origin: Origin, then: Next): Promise<void> {
    const { base } = origin;
    const checked = await check(source, base?.document);
    const fault = checked.problems.find(({ severity }) => severity === 'error');
    if (fault) {
      state.refuse(checked);
      return show(fault);
    }
    const mine = draftOf(source);
    let saved: Saved;
    try {
      saved = await saveVersion(mine, base, origin);
    } catch (failure) {
      if (!base || readError(failure).code !== 'CONFLICT') throw failure;
      return resolve(base, then);
    }

    const { view } = PAGES[mine.kind];
    const params = { name: mine.name };
    // So that the page is left as soon as that is decided.
    await router.preloadRoute({ to: view, params });
    if (hasMovedOn(now.current, source, mine)) {
      const renames = now.current.origin.renames.slice(origin.renames.length);
      state.setOrigin({ base: { ...saved, document: mine }, renames, untrusted: false });
      return notifyDone(STILL_UNSAVED);
    }
    const leaving = { params, ignoreBlocker: true };
    if (then === 'view') await router.navigate({ ...leaving, to: view });
    else
      await router.navigate({ ...leaving, to: `${view}/edit`, search: { step: 'triggers' }, replace: true });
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
