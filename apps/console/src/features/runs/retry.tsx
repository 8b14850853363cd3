import { COPILOT, hasEnded, PUBLISH_REQUEST } from '@forge/domain';
import { Button, Checkbox, Text } from '@mantine/core';
import { useDebouncedValue, useDisclosure } from '@mantine/hooks';
import { RotateCcw, TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { readError } from '../../api/errors';
import { useLoad } from '../../api/query';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { formatCount } from '../../ui/format';
import { TextLink } from '../../ui/links';
import { ErrorNote, Loading, Note } from '../../ui/states';
import { CorrectionFields, type Corrections } from './corrections';
import type { Run } from './live-run';
import { useOpenRun } from './place';
import { RetryPlanDocument, RetryRunDocument } from './retry.generated';
import { SideEffects } from './side-effects';
import { stepPhrase } from './step-words';

const TYPING_MS = 300;

interface RetryProps {
  run: Run;
  /** Default: where the run ended. */
  fromVisit?: number;
  /** A step in a block or a branch, wherever it was last reached. */
  from?: string;
}

export function RetryButton({ run, from, fromVisit }: RetryProps): ReactNode {
  const [asking, { open, close }] = useDisclosure();
  const whole = (from ?? fromVisit) === undefined;
  if (
    !run.canControl ||
    run.whyNotRun ||
    run.evaluationRunId ||
    run.isTrial ||
    run.replayId ||
    run.trigger === 'embed' ||
    (whole && (run.status === 'succeeded' || !hasEnded(run.status)))
  )
    return null;
  // A reply of Forge's is asked for again in its conversation, and publishing in its review.
  if (run.name === COPILOT || run.name === PUBLISH_REQUEST) return null;
  if (run.parentId || !hasEnded(run.status)) return <WhyNoRetry parentId={run.parentId} />;
  return (
    <>
      <Button variant="default" size={whole ? 'sm' : 'xs'} leftSection={<RotateCcw />} onClick={open}>
        {whole ? 'Retry' : 'Retry from here'}
      </Button>
      {asking && <RetryDialog run={run} from={from} fromVisit={fromVisit} onClose={close} />}
    </>
  );
}

function WhyNoRetry({ parentId }: Pick<Run, 'parentId'>): ReactNode {
  return (
    <Text size="xs" c="dimmed">
      {parentId ? (
        <>
          To retry, go to{' '}
          <TextLink to="/runs/$id" params={{ id: parentId }} underline="always" c="inherit" inherit>
            the run that started this one
          </TextLink>
          .
        </>
      ) : (
        'To retry from here, stop the run or let it end.'
      )}
    </Text>
  );
}

function RetryDialog({ run, from, fromVisit, onClose }: RetryProps & { onClose: () => void }): ReactNode {
  const { id, version } = run;
  const openRun = useOpenRun();
  const [currentVersion, setCurrentVersion] = useState(false);
  const [correcting, setCorrecting] = useState(false);
  const [corrections, setCorrections] = useState<Corrections | 'faulty'>({});
  const [settled] = useDebouncedValue(corrections, TYPING_MS);
  const values = correcting && settled !== 'faulty' ? settled : {};
  const request = { id, from, fromVisit, currentVersion, ...values };
  const { data, error, refresh } = useLoad(RetryPlanDocument, request, { cache: false });
  // The plan that was accepted, so that a tick never carries over to other calls.
  const [accepted, setAccepted] = useState<string>();
  const [askFirst, setAskFirst] = useState(false);
  const plan = data?.retryPlan;
  const repeats = plan !== undefined && plan.sideEffects.length > 0;
  const confirmed = repeats && !askFirst && accepted === plan.basis;
  const isTyping = correcting && (corrections === 'faulty' || corrections !== settled);

  async function retry(): Promise<void> {
    const variables = { ...request, confirmed, basis: plan?.basis, askFirst };
    const result = await client.mutate({ mutation: RetryRunDocument, variables }).catch((error: unknown) => {
      // The plan has gained side effects since it was read. After a lost reply it stays, so that the request can be repeated.
      if (['CONFIRMATION_REQUIRED', 'CONFLICT'].includes(readError(error).code)) refresh();
      throw error;
    });
    if (result.data) await openRun(result.data.retryRun.id);
  }

  return (
    <ConfirmDialog
      title={plan ? `Retry from ${stepPhrase(plan)}` : 'Retry'}
      confirmLabel="Start the retry"
      disabled={!plan || isTyping || (repeats && !confirmed && !askFirst)}
      isDirty={isTyping || Object.keys(values).length > 0}
      onConfirm={retry}
      onClose={onClose}
    >
      <Text size="sm">
        A new run starts at this step. It reuses the outputs before it, and pays for none of them again.
      </Text>
      <Checkbox
        label="Use the latest versions"
        description={`An edit that waits for an admin's trust is left out, unless this run tried one. Otherwise it uses v${version}, and everything else as this run had it.`}
        checked={currentVersion}
        onChange={({ target }) => setCurrentVersion(target.checked)}
      />
      <Checkbox
        label="Correct its values"
        description="The steps that used a changed value are done again."
        checked={correcting}
        onChange={({ target }) => setCorrecting(target.checked)}
      />
      {correcting && <CorrectionFields id={id} onChange={setCorrections} />}
      {!plan && (error ? <ErrorNote error={error} /> : <Loading rows={1} />)}
      {plan?.notes.map((note) => (
        <Note key={note} tone="neutral">
          {note}
        </Note>
      ))}
      {repeats && (
        <>
          <Note tone="attention" icon={TriangleAlert}>
            This can repeat {formatCount(plan.sideEffects.length, 'call')} already made.
          </Note>
          <SideEffects effects={plan.sideEffects} />
          <Checkbox
            label="Ask before each of these"
            description="The retry waits at each call. If it went through, take it as done and give its output."
            checked={askFirst}
            onChange={({ target }) => setAskFirst(target.checked)}
          />
          <Checkbox
            label="I accept that these may happen again"
            disabled={askFirst}
            checked={confirmed}
            onChange={({ target }) => setAccepted(target.checked ? plan.basis : undefined)}
          />
        </>
      )}
    </ConfirmDialog>
  );
}
