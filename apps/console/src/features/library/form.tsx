import { type Definition, KIND_RULES } from '@forge/domain';
import { Button, Group, Stack } from '@mantine/core';
import { useRouter } from '@tanstack/react-router';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { readError } from '../../api/errors';
import { useSession } from '../../app/session';
import { LeaveGuard } from '../../ui/leave-guard';
import { notifyDone } from '../../ui/notify';
import { Page } from '../../ui/page';
import { ErrorNote, Note } from '../../ui/states';
import { type BaseVersion, overtakerOf } from '../definitions/write';
import { ProblemsContext } from '../editor/context';
import { hasTrust } from '../editor/history/trust';
import { type Problem, sentenceOf, warningsOf } from '../editor/problems';
import { publishesAtOnce, type Saved, saveVersion, STILL_UNSAVED } from '../editor/save-version';
import { type Slot, slotOf } from '../editor/slot';
import { Parent } from './item-page';
import { KINDS, type LibraryKind } from './kinds';
import classes from './library.module.css';

type Editable = Extract<Definition, { kind: LibraryKind }>;

export interface FieldsProps<T> {
  slot: Slot<T>;
  savedAs: string | undefined;
}

/** With no id, it is new. */
type Opened<T> = { document: T } & (Saved | { id?: undefined });

interface Props<T> {
  from: Opened<T>;
  Fields: (props: FieldsProps<T>) => ReactNode;
  /** It takes the page's whole width. */
  wide?: boolean;
  /** Called once a draft is saved. */
  onSaved?: () => void;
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
export function LibraryForm<T extends Editable>({ from, Fields, wide, onSaved }: Props<T>): ReactNode {
  const router = useRouter();
  // What it was opened on or last saved, whatever is loaded later.
  const [opened, setOpened] = useState(from);
  const [edited, setEdited] = useState(opened.document);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const [doubts, setDoubts] = useState<{ about: T; warnings: Problem[] }>();
  // The person goes on typing while a save is under way.
  const typed = useRef(edited);
  useLayoutEffect(() => void (typed.current = edited));
  const base = opened.id === undefined ? undefined : opened;
  const isNew = !base;
  const problems = error ? problemsOf(error, isNew) : [];
  const overtaker = error && !isNew ? overtakerOf(error) : undefined;
  const warnings = doubts?.about === edited ? doubts.warnings : [];
  const { kind, name }: Editable = edited;
  const { draftable } = KIND_RULES[kind];
  const { role } = useSession().workspace;
  const atOnce = !draftable || publishesAtOnce(role, base, false);
  // The choice of the last attempt, which holds when the person insists.
  const [wantsDraft, setWantsDraft] = useState(false);

  /** It stops at a warning, unless the person has chosen to go on. */
  async function save(
    onto: BaseVersion | undefined,
    insisted?: { warned: boolean },
    keepsDraft = wantsDraft,
  ): Promise<void> {
    setWantsDraft(keepsDraft);
    setBusy(true);
    setError(undefined);
    setDoubts(undefined);
    try {
      // A text that began untrusted gains no trust from the version that it is saved over.
      const untrusted = hasTrust(kind) && onto !== base && base?.trusted === false;
      const asDraft = keepsDraft || !atOnce;
      // The review shows a draft's warnings.
      const found = insisted || asDraft ? [] : await warningsOf(edited);
      if (found.length > 0) return setDoubts({ about: edited, warnings: found });
      setOpened({
        ...(await saveVersion(edited, onto, { untrusted, draft: asDraft, ...insisted })),
        document: edited,
      });
      const page =
        asDraft && !keepsDraft
          ? ({ to: '/review/$kind/$name', params: { kind, name } } as const)
          : { to: KINDS[kind].page, params: { name, tab: undefined } };
      await router.preloadRoute(page);
      if (asDraft) onSaved?.();
      if (typed.current === edited) await router.navigate({ ...page, ignoreBlocker: true });
      else notifyDone(STILL_UNSAVED);
    } catch (failure) {
      setError(failure);
    } finally {
      setBusy(false);
    }
  }

  return (
    <Stack gap="xl" className={wide ? undefined : classes.form}>
      <ProblemsContext value={problems}>
        <Fields slot={slotOf(edited, setEdited)} savedAs={isNew ? undefined : opened.document.name} />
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
        {warnings.length > 0 && (
          <Note tone="attention" role="alert" title="Not saved yet">
            {warnings.map(sentenceOf).join('. ')}
          </Note>
        )}
        <Group gap="xs">
          <Button loading={busy} onClick={() => void save(base, undefined, false)}>
            {isNew ? 'Create' : !draftable ? 'Save' : atOnce ? 'Publish' : 'Review and publish'}
          </Button>
          {draftable && (
            <Button variant="default" disabled={busy} onClick={() => void save(base, undefined, true)}>
              Save draft
            </Button>
          )}
          {overtaker && (
            <Button
              variant="default"
              disabled={busy}
              onClick={() => void save(overtaker.base, { warned: false })}
            >
              Save mine over it
            </Button>
          )}
          {warnings.length > 0 && (
            <Button variant="default" disabled={busy} onClick={() => void save(base, { warned: true })}>
              Save anyway
            </Button>
          )}
        </Group>
      </Stack>
      <LeaveGuard isDirty={edited !== opened.document} />
    </Stack>
  );
}

export function NewPage<T extends Editable>({
  start,
  Fields,
}: { start: T } & Pick<Props<T>, 'Fields'>): ReactNode {
  return (
    <Page title={`New ${start.kind}`} parent={<Parent kind={start.kind} />}>
      <LibraryForm from={{ document: start }} Fields={Fields} />
    </Page>
  );
}
