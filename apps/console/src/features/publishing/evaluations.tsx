import { Button, Group, Text } from '@mantine/core';
import { Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { type Column, DataTable } from '../../ui/data-table';
import { TextLink } from '../../ui/links';
import { notifyError } from '../../ui/notify';
import { WhenLoaded } from '../../ui/when-loaded';
import { asDocument } from '../definitions/documents';
import { EvaluationsChangedDocument, StartEvaluationDocument } from '../evaluations/evaluations.generated';
import { Verdict } from '../evaluations/scores';
import { ReviewEvaluationsDocument, type ReviewEvaluationsQuery } from './publishing.generated';

type Result = ReviewEvaluationsQuery['evaluationRuns']['nodes'][number];
type Evaluation = ReviewEvaluationsQuery['definitions']['nodes'][number];

/** What is about to be published, as a run gets it. */
export interface Trying {
  /** The agent or workflow that runs. */
  target: string;
  /** It is run with its drafts, or else at `version`. */
  draft: boolean;
  /** The target's, if that is what is published rather than something that it uses. */
  version: number | undefined;
  /** When the newest of the versions was saved. An earlier result says nothing of it. */
  since: string;
}

function isOf({ draft, version, since }: Trying, result: Result): boolean {
  return (
    result.createdAt >= since && result.version === (version ?? result.version) && (result.ofDraft || !draft)
  );
}

function ResultLink({ result }: { result: Result | undefined }): ReactNode {
  if (!result)
    return (
      <Text span size="sm" c="dimmed">
        Not run
      </Text>
    );
  return (
    <Group gap="xs" wrap="nowrap">
      <Verdict status={result.status} />
      <TextLink to="/results/$id" params={{ id: result.id }}>
        {result.passedCases} of {result.caseCount}, v{result.version}
      </TextLink>
    </Group>
  );
}

function RunIt({
  evaluation,
  trying,
  onStarted,
}: {
  evaluation: Evaluation;
  trying: Trying;
  onStarted: () => void;
}): ReactNode {
  const [busy, setBusy] = useState(false);
  const [asking, setAsking] = useState(false);
  const variables = {
    name: evaluation.name,
    ...(trying.draft ? { draft: true } : { version: trying.version }),
  };
  const start = (): Promise<void> =>
    client.mutate({ mutation: StartEvaluationDocument, variables }).then(onStarted);

  function begin(): void {
    if (asDocument<'evaluation'>(evaluation.document).sideEffects) return setAsking(true);
    setBusy(true);
    start()
      .catch(notifyError)
      .finally(() => setBusy(false));
  }

  return (
    <>
      <Button variant="default" size="xs" leftSection={<Play />} loading={busy} onClick={begin}>
        Evaluate
      </Button>
      {asking && (
        <ConfirmDialog
          title={`Run ${evaluation.name}?`}
          confirmLabel="Evaluate"
          danger
          onConfirm={start}
          onClose={() => setAsking(false)}
        >
          <Text size="sm">Its calls are really made, also those that change things.</Text>
        </ConfirmDialog>
      )}
    </>
  );
}

/** Each saved evaluation of the target, with its result on what is about to be published, beside its last one before that. */
export function Evaluations({ trying }: { trying: Trying }): ReactNode {
  const { target } = trying;
  const query = useLoad(ReviewEvaluationsDocument, { target }, { cache: false });
  useLive(EvaluationsChangedDocument, query.refresh);
  const newest = ({ name }: Evaluation, wanted: (result: Result) => boolean): ReactNode => (
    <ResultLink
      result={query.data?.evaluationRuns.nodes.find((result) => result.evaluation === name && wanted(result))}
    />
  );
  const columns: Column<Evaluation>[] = [
    {
      title: 'Evaluation',
      cell: ({ name, title }) => (
        <TextLink to="/evaluations/$name/{-$tab}" params={{ name, tab: undefined }}>
          {title ?? name}
        </TextLink>
      ),
    },
    { title: 'Before', width: 200, cell: (each) => newest(each, (result) => !isOf(trying, result)) },
    { title: 'With this change', width: 200, cell: (each) => newest(each, (result) => isOf(trying, result)) },
    {
      title: 'Run',
      width: 150,
      align: 'right',
      cell: (each) => <RunIt evaluation={each} trying={trying} onStarted={query.refresh} />,
    },
  ];
  return (
    <WhenLoaded query={query}>
      {({ definitions: { nodes } }) =>
        nodes.length > 0 ? (
          <DataTable label={`Evaluations of ${target}`} columns={columns} rows={nodes} />
        ) : (
          <Text size="sm">
            {target} has no evaluation.{' '}
            <TextLink to="/new/evaluation" search={{ target }} underline="always">
              Create one
            </TextLink>{' '}
            to score each change on the same cases.
          </Text>
        )
      }
    </WhenLoaded>
  );
}
