import type { Definition } from '@forge/domain';
import { Button, Group, Stack } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import { readError } from '../../api/errors';
import { notifyDone } from '../../ui/notify';
import { Page } from '../../ui/page';
import { ErrorNote, Note } from '../../ui/states';
import { ProblemsContext } from '../editor/context';
import { hasTrust } from '../editor/history/trust';
import { LeaveGuard } from '../editor/leave-guard';
import { type Problem, sentenceOf } from '../editor/problems';
import { type Slot, slotOf } from '../editor/slot';
import { saveVersion } from '../editor/save-version';
import { Parent } from './item-page';
import { KINDS, type LibraryKind } from './kinds';
import classes from './library.module.css';

type Editable = Extract<Definition, { kind: LibraryKind }>;

export interface FieldsProps<T> {
  slot: Slot<T>;
  savedAs: string | undefined;
}

interface Props<T> {
  /** With version 0, it is new. */
  from: { document: T; version: number; trusted?: boolean };
  Fields: (props: FieldsProps<T>) => ReactNode;
  /** It takes the page's whole width. */
  wide?: boolean;
}

function problemsOf(error: unknown, isNew: boolean): Problem[] {
  const { code, details } = readError(error);
  if (code === 'CONFLICT' && isNew)
    return [
      { severity: 'error', field: 'name', line: 1, column: 1, message: 'this is in use: choose another' },
    ];
  return ((details.problems ?? []) as Problem[]).filter(({ severity }) => severity === 'error');
}

/** Edits one definition, and goes to its page once it is saved. */
export function LibraryForm<T extends Editable>({ from, Fields, wide }: Props<T>): ReactNode {
  const navigate = useNavigate();
  // What it was opened on, whatever is loaded later.
  const [base] = useState(from);
  const [draft, setDraft] = useState(base.document);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const isNew = base.version === 0;
  const problems = error ? problemsOf(error, isNew) : [];
  const [conflict] =
    (error && !isNew
      ? (readError(error).details.conflicts as { latestVersion: number }[] | undefined)
      : undefined) ?? [];
  const { kind, name }: Editable = draft;

  async function save(version: number): Promise<void> {
    setBusy(true);
    try {
      // A text that began untrusted gains no trust from the version that it is saved over.
      const untrusted = hasTrust(kind) && version !== base.version && base.trusted === false;
      notifyDone(await saveVersion(draft, version, { untrusted }));
      await navigate({ to: KINDS[kind].page, params: { name, tab: undefined }, ignoreBlocker: true });
    } catch (failure) {
      setError(failure);
    } finally {
      setBusy(false);
    }
  }

  return (
    <Stack gap="xl" className={wide ? undefined : classes.form}>
      <ProblemsContext value={problems}>
        <Fields slot={slotOf(draft, setDraft)} savedAs={isNew ? undefined : base.document.name} />
      </ProblemsContext>
      <Stack gap="xs" className={classes.foot}>
        {problems[0] ? (
          <Note tone="bad" role="alert" title="Nothing was saved">
            {problems[0].field && `${problems[0].field}: `}
            {sentenceOf(problems[0])}
          </Note>
        ) : (
          <ErrorNote error={error} />
        )}
        <Group gap="xs">
          {conflict && (
            <Button variant="default" disabled={busy} onClick={() => void save(conflict.latestVersion)}>
              Save mine over it
            </Button>
          )}
          <Button loading={busy} onClick={() => void save(base.version)}>
            {isNew ? 'Create' : 'Save'}
          </Button>
        </Group>
      </Stack>
      <LeaveGuard isDirty={draft !== base.document} />
    </Stack>
  );
}

export function NewPage<T extends Editable>({
  start,
  Fields,
}: { start: T } & Pick<Props<T>, 'Fields'>): ReactNode {
  return (
    <Page title={`New ${start.kind}`} parent={<Parent kind={start.kind} />}>
      <LibraryForm from={{ document: start, version: 0 }} Fields={Fields} />
    </Page>
  );
}
