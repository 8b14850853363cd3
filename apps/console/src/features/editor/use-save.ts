import { readDraft, type Runnable } from '@forge/domain';
import { useNavigate } from '@tanstack/react-router';
import { useState } from 'react';
import { client } from '../../api/client';
import { readError } from '../../api/errors';
import { notifyDone } from '../../ui/notify';
import { asRunnable } from '../definitions/documents';
import type { Conflict } from './conflict-dialog';
import type { Base } from './context';
import { EditableDocument, SaveDraftDocument } from './editor.generated';
import { check, type Problem, type Source } from './problems';
import type { DraftState } from './use-draft';
import { PAGES } from './words';

export interface Saving {
  save: () => void;
  busy: boolean;
  error: unknown;
  conflict: Conflict | undefined;
}

/** Fails with CONFLICT unless `version` is still the latest. Returns what happened, in words. */
export async function saveVersion(document: Runnable, version: number): Promise<string> {
  const { kind, name } = document;
  const variables = { text: JSON.stringify(document), base: { kind, name, version } };
  const { data } = await client.mutate({ mutation: SaveDraftDocument, variables });
  const [item] = data?.applyDefinitions.items ?? [];
  return item?.action === 'unchanged' ? 'Nothing has changed.' : `Saved as version ${item?.version}.`;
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

  async function attempt(source: Source, base: Base | undefined): Promise<void> {
    const checked = await check(source, base?.document);
    const fault = checked.problems.find(({ severity }) => severity === 'error');
    if (fault) {
      state.refuse(checked);
      return show(fault);
    }
    const mine = typeof source === 'string' ? readDraft(source) : source;
    if (!mine) throw new Error('The editor holds one agent or workflow.');
    try {
      notifyDone(await saveVersion(mine, base?.version ?? 0));
    } catch (failure) {
      if (!base || readError(failure).code !== 'CONFLICT') throw failure;
      const latest = await latestOf(mine.name);
      const onResolve = (draft: Runnable, andSave: boolean): void => {
        setConflict(undefined);
        state.rebase(draft, latest);
        if (andSave) run(draft, latest);
      };
      return setConflict({ base, mine, latest, onResolve, onClose: () => setConflict(undefined) });
    }
    await navigate({ to: PAGES[mine.kind].view, params: { name: mine.name }, ignoreBlocker: true });
  }

  function run(source: Source, base: Base | undefined): void {
    setBusy(true);
    setError(undefined);
    void attempt(source, base)
      .catch((failure: unknown) => {
        setError(failure);
        scrollTo({ top: 0 });
      })
      .finally(() => setBusy(false));
  }

  return { save: () => void (busy || conflict || run(state.source, state.base)), busy, error, conflict };
}
