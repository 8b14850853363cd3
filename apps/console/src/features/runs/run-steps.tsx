import { allStepsOf, hasEnded, type Json, type Step } from '@forge/domain';
import { Group, SegmentedControl, Title } from '@mantine/core';
import { CircleDashed } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { EmptyState, Loading } from '../../ui/states';
import { asRunnable } from '../definitions/documents';
import type { Run } from './live-run';
import { RUN_VIEWS, type RunViewName, useGoTo, usePlace } from './place';
import { RunCanvas } from './run-canvas';
import classes from './run.module.css';
import { Trace } from './trace/trace';
import { PartVisitDetail, VisitDetail } from './visit-detail';
import { VisitList } from './visit-list';

const LABELS: Record<RunViewName, string> = { list: 'List', canvas: 'Canvas', trace: 'Trace' };

interface Props {
  run: Run;
  /** The version that it runs, once loaded. */
  document: Json | undefined;
  usualView: RunViewName;
}

/** What a run did: as a list of visits, on the canvas, or as a waterfall. */
export function RunSteps({ run, document, usualView }: Props): ReactNode {
  const { view = usualView } = usePlace();
  const goTo = useGoTo(run.id);
  const steps = useMemo(
    () =>
      new Map<string, Step>(document ? allStepsOf(asRunnable(document)).map((step) => [step.id, step]) : []),
    [document],
  );

  function content(): ReactNode {
    if (view === 'canvas')
      return document ? <RunCanvas run={run} steps={steps} definition={asRunnable(document)} /> : <Loading />;
    if (run.visitCount === 0) return <NoVisits ended={hasEnded(run.status)} />;
    return view === 'trace' ? <Trace run={run} /> : <Visits run={run} steps={steps} />;
  }

  return (
    <section aria-label="Steps">
      <Group justify="space-between" mb="xs">
        <Title order={2}>Steps</Title>
        <SegmentedControl
          aria-label="Show the steps as"
          size="xs"
          data={RUN_VIEWS.map((value) => ({ value, label: LABELS[value] }))}
          value={view}
          onChange={(chosen) => goTo({ view: chosen, step: undefined })}
        />
      </Group>
      {content()}
    </section>
  );
}

function NoVisits({ ended }: { ended: boolean }): ReactNode {
  return (
    <EmptyState icon={CircleDashed} title={ended ? 'No step was reached' : 'No step has started yet'}>
      {ended ? 'The run ended before its first step.' : 'Each one appears here as the run reaches it.'}
    </EmptyState>
  );
}

/** With no visit in the URL, it shows the latest, and so follows a run that is moving. */
function Visits({ run, steps }: { run: Run; steps: Map<string, Step> }): ReactNode {
  const { part, visit, item } = usePlace();
  if (part) {
    return (
      <div className={classes.steps}>
        <VisitList run={run} steps={steps} selected={0} following={false} />
        <PartVisitDetail id={part} steps={steps} number={visit} item={item} />
      </div>
    );
  }
  const number = visit ?? run.visitCount;
  return (
    <div className={classes.steps}>
      <VisitList run={run} steps={steps} selected={number} following={visit === undefined} />
      <VisitDetail run={run} steps={steps} number={number} item={item} />
    </div>
  );
}
