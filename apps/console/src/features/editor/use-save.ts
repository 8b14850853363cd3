import { readEdited, type Runnable, sameDefinition } from '@forge/domain';
import { useRouter } from '@tanstack/react-router';
import { useLayoutEffect, useRef, useState } from 'react';
import { client } from '../../api/client';
import { readError } from '../../api/errors';
import { useSession } from '../../app/session';
import { notifyDone } from '../../ui/notify';
import type { Conflict } from './conflict-dialog';
import type { Base } from './context';
import { EditableDocument } from './editor.generated';
import { check, type Problem, type Source } from './problems';
import { openedOf, publishesAtOnce, type Saved, saveVersion, STILL_UNSAVED } from './save-version';
import { problemOf } from './unfinished';
import type { EditorState, Origin } from './use-edited';
import { PAGES } from './words';

/** Where publishing goes on to, or what follows a draft's saving. */
type Next = 'view' | 'triggers' | { afterDraft?: () => void };

export interface Saving {
  /** Goes on to the review, unless `atOnce`. */
  publish: () => void;
  atOnce: boolean;
  saveDraft: (then?: () => void) => void;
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
    return data && openedOf<Runnable['kind']>(data.definition);
  } catch (error) {
    if (readError(error).code === 'NOT_FOUND') return undefined;
    throw error;
  }
}

function editedOf(source: Source): Runnable {
  const edited = typeof source === 'string' ? readEdited(source) : source;
  if (!edited)
    throw new Error('Nothing was saved. Make the YAML one valid agent or workflow, and save again.');
  return edited;
}

function hasMovedOn({ source, unfinished }: EditorState, sent: Source, saved: Runnable): boolean {
  if (unfinished.length > 0) return true;
  if (source === sent) return false;
  const edited = typeof source === 'string' ? readEdited(source) : source;
  return !edited || !sameDefinition(edited, saved);
}

export function useSave(state: EditorState, show: (problem: Problem) => void): Saving {
  const router = useRouter();
  const { role } = useSession().workspace;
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
    const onResolve: Conflict['onResolve'] = (edited, onto, andSave) => {
      const next = { base: onto, renames: [], untrusted };
      onClose();
      state.rebase(edited, next);
      if (andSave) run(edited, next, then);
    };
    setConflict({
      base,
      mine: editedOf(source),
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
    const mine = editedOf(source);
    const draft = typeof then === 'object' || !publishesAtOnce(role, base, origin.untrusted);
    let saved: Saved;
    try {
      saved = await saveVersion(mine, base, { untrusted: origin.untrusted, draft });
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
    if (typeof then === 'object') {
      if (!base) return router.navigate({ ...leaving, to: `${view}/edit`, search: true, replace: true });
      state.rebase(mine, { base: { ...saved, document: mine }, renames: [], untrusted: false });
      then.afterDraft?.();
    } else if (draft)
      await router.navigate({
        ...leaving,
        to: '/review/$kind/$name',
        params: { ...params, kind: mine.kind },
      });
    else if (then === 'view') await router.navigate({ ...leaving, to: view });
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

  return {
    publish: () => save('view'),
    atOnce: publishesAtOnce(role, state.base, state.origin.untrusted),
    saveDraft: (afterDraft) => save({ afterDraft }),
    saveForTriggers: () => save('triggers'),
    busy,
    error,
    conflict,
  };
}
