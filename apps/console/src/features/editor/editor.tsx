import { hasRole, isTrustedWrite, placeSteps, type Runnable } from '@forge/domain';
import { Button, Group, SegmentedControl, Stack } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { useNavigate, useSearch } from '@tanstack/react-router';
import { ArrowLeft, ArrowRight, History, ShieldAlert } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useEffect, useRef } from 'react';
import { useSession } from '../../app/session';
import { LeaveGuard } from '../../ui/leave-guard';
import { ButtonLink, TextLink } from '../../ui/links';
import { Page } from '../../ui/page';
import { ErrorNote, Loading, Note } from '../../ui/states';
import { Tag } from '../../ui/status';
import { CanvasView } from './canvas-view';
import { ConflictDialog } from './conflict-dialog';
import { type Base, EditingContext } from './context';
import { DraftActions } from './draft-actions';
import classes from './editor.module.css';
import { ProblemMenu } from './problem-menu';
import { type Problem, stepOfProblem } from './problems';
import { slotOf } from './slot';
import { useSteps } from './steps/use-steps';
import { type Origin, useEdited } from './use-edited';
import { useSave } from './use-save';
import { WIZARD, wizardStepOf } from './wizard';
import { PAGES } from './words';

const YamlView = lazy(async () => ({ default: (await import('./yaml-view')).YamlView }));

const VIEWS = [
  { value: 'form', label: 'Form' },
  { value: 'canvas', label: 'Canvas' },
  { value: 'yaml', label: 'YAML' },
];

interface Props {
  start: Runnable;
  /** Undefined for something new. */
  saved?: Base;
  /** Leaving asks first even if nothing is edited. */
  isWork?: boolean;
}

export function Editor({ start, saved, isWork }: Props): ReactNode {
  const search = useSearch({ strict: false });
  const navigate = useNavigate();
  const state = useEdited(start, saved, search.view === 'yaml');
  const { edited, update, base, problems, yaml } = state;
  const view = yaml ? 'yaml' : search.view === 'canvas' ? 'canvas' : 'form';
  const wizardStep = WIZARD.find(({ key }) => key === search.step) ?? WIZARD[0];
  const steps = useSteps(state, search.open ?? (saved || isWork ? undefined : start.steps?.[0]?.id));
  const { openId } = steps;

  const go = (step: string, to: string = 'form'): void =>
    void navigate({ to: '.', search: { ...search, step, view: to === 'form' ? undefined : to } });
  const mustStay = yaml && search.view !== 'yaml';
  useEffect(() => {
    if (openId === search.open && !mustStay) return;
    const changes = { open: openId, ...(mustStay && { view: 'yaml' }) };
    void navigate({ to: '.', search: (old) => ({ ...old, ...changes }), replace: true, resetScroll: false });
    // Not when the URL changes: it does that on the way to another page too.
    // eslint-disable-next-line react-hooks/exhaustive-deps
  }, [openId, mustStay]);

  function show(problem: Problem): void {
    if (yaml) return state.pointAt(problem);
    const place = stepOfProblem(placeSteps(edited), problem);
    if (place) steps.actions.open(place.step.id);
    const { key } = wizardStepOf(problem.field);
    if (view === 'form' ? key !== wizardStep.key : !place) go(key);
  }
  const saving = useSave(state, show);
  const saveButton = useRef<HTMLButtonElement>(null);
  function saveByKey(): void {
    // A name that is being typed reaches the edit when its field loses the focus.
    saveButton.current?.focus();
    setTimeout(() => saveButton.current?.click());
  }
  useHotkeys([['mod+S', saveByKey]], [], true);

  const pages = PAGES[edited.kind];
  const isDirty = Boolean(isWork && !base) || state.isChanged;
  const position = WIZARD.indexOf(wizardStep);
  const [before, after] = [WIZARD[position - 1], WIZARD[position + 1]];

  return (
    <EditingContext value={state}>
      <Page
        title={base ? (base.document.title ?? base.document.name) : `New ${edited.kind}`}
        parent={<TextLink to={pages.list}>{pages.title}</TextLink>}
        badge={
          <>
            {base && <Versions base={base} />}
            {isDirty && <Tag tone="attention">Unsaved</Tag>}
          </>
        }
        actions={
          base && (
            <>
              <DraftActions base={base} isDirty={isDirty} saving={saving} />
              <ButtonLink
                to={pages.history}
                params={{ name: base.document.name }}
                variant="default"
                leftSection={<History />}
              >
                History
              </ButtonLink>
            </>
          )
        }
        width={view === 'canvas' ? 'full' : 'normal'}
      >
        <div className={classes.bar}>
          <nav aria-label="Wizard" className={classes.wizard}>
            {WIZARD.map(({ key, label }, index) => (
              <button
                key={key}
                type="button"
                aria-current={view === 'form' && key === wizardStep.key ? 'step' : undefined}
                onClick={() => go(key)}
              >
                <span aria-hidden>{index + 1}</span>
                {label}
              </button>
            ))}
          </nav>
          <Group gap="xs">
            <ProblemMenu problems={problems} byLine={Boolean(yaml)} onPick={show} />
            <SegmentedControl
              aria-label="View"
              size="xs"
              data={VIEWS}
              value={view}
              onChange={(next) => go(wizardStep.key, next)}
            />
            <Button
              ref={saveButton}
              variant="default"
              onClick={() => saving.saveDraft()}
              disabled={saving.busy}
            >
              Save draft
            </Button>
            <Button onClick={saving.publish} loading={saving.busy}>
              {saving.atOnce ? 'Publish' : 'Review and publish'}
            </Button>
          </Group>
        </div>
        <ErrorNote error={saving.error} />
        <TrustNote {...state.origin} />
        {view === 'canvas' && <CanvasView {...steps} />}
        {yaml && (
          <Suspense fallback={<Loading />}>
            <YamlView {...yaml} />
          </Suspense>
        )}
        {view === 'form' && (
          <Stack className={classes.form}>
            <wizardStep.Content slot={slotOf(edited, update)} steps={steps} saving={saving} />
            <Group justify="end" gap="xs" mt="md">
              {before && (
                <Button variant="default" leftSection={<ArrowLeft />} onClick={() => go(before.key)}>
                  Back
                </Button>
              )}
              {after && (
                <Button variant="default" rightSection={<ArrowRight />} onClick={() => go(after.key)}>
                  Next: {after.label}
                </Button>
              )}
            </Group>
          </Stack>
        )}
      </Page>
      {saving.conflict && <ConflictDialog {...saving.conflict} />}
      <LeaveGuard isDirty={isDirty} />
    </EditingContext>
  );
}

function Versions({ base: { version, liveVersion, isDraft } }: { base: Base }): ReactNode {
  return (
    <>
      {version !== liveVersion && (
        <Tag>
          {isDraft ? 'Draft' : 'Untrusted'} v{version}
        </Tag>
      )}
      {liveVersion > 0 ? <Tag tone="good">Live v{liveVersion}</Tag> : <Tag>Not published</Tag>}
    </>
  );
}

function TrustNote({ base, untrusted }: Origin): ReactNode {
  const { role } = useSession().workspace;
  const kept = base?.trustedVersion;
  if (!kept && !untrusted) return null;
  // An admin's review trusts it.
  if (kept && hasRole(role, 'admin')) return null;
  if (isTrustedWrite({ role, direct: !untrusted, base: base?.trusted ? 'trusted' : 'untrusted' }))
    return null;
  return (
    <Note tone="neutral" icon={ShieldAlert}>
      What you save will be untrusted.{' '}
      {kept && `Runs keep version ${kept} until an admin publishes the new one.`}
    </Note>
  );
}
