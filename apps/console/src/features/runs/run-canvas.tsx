import { hasEnded, type Runnable, type Step, stepsOf } from '@forge/domain';
import { CloseButton, Pagination, Text } from '@mantine/core';
import { type ReactNode, useMemo } from 'react';
import { useLoad } from '../../api/query';
import { formatCount } from '../../ui/format';
import { ErrorNote, Loading } from '../../ui/states';
import { StepCanvas } from '../canvas/step-canvas';
import { type Run, useRefreshOn } from './live-run';
import { useGoTo, usePlace } from './place';
import classes from './run-canvas.module.css';
import { StepStatesDocument, StepVisitsDocument } from './run.generated';
import { stepHeading, stepIn, stepPhrase } from './step-words';
import { PartVisitDetail, VisitDetail } from './visit-detail';

interface Props {
  run: Run;
  steps: Map<string, Step>;
}

/** It reads one row for each step, so a run of any length costs the same. */
export function RunCanvas({ run, steps, definition }: Props & { definition: Runnable }): ReactNode {
  const { step } = usePlace();
  const goTo = useGoTo(run.id);
  const { data, error, refresh } = useLoad(StepStatesDocument, { id: run.id }, { cache: false });
  useRefreshOn(({ type }) => type === 'step.status' || type === 'part.status', refresh);
  const inOrder = useMemo(() => stepsOf(definition), [definition]);
  const states = useMemo(
    () =>
      data &&
      new Map(
        [data.run, ...data.run.cleanups]
          .flatMap((each) => each.steps)
          .map(({ stepId, status, visitCount }) => [stepId, { status, visits: visitCount }]),
      ),
    [data],
  );
  return (
    <div className={classes.frame}>
      <ErrorNote error={error} />
      <div className={classes.panes} data-open={step}>
        <div className={classes.canvas}>
          <StepCanvas
            steps={inOrder}
            finalSteps={definition.finally}
            states={states}
            selectedId={step}
            onSelect={(id) => goTo({ step: id })}
          />
        </div>
        {step && <StepPanel key={step} run={run} steps={steps} stepId={step} />}
      </div>
    </div>
  );
}

/** With no visit in the URL, it shows the step's latest. */
function StepPanel({ run, steps, stepId }: Props & { stepId: string }): ReactNode {
  const { part = run.id, visit, item } = usePlace();
  const goTo = useGoTo(run.id);
  const { data, error, refresh } = useLoad(StepVisitsDocument, { id: run.id, stepId }, { cache: false });
  useRefreshOn((event) => event.stepId === stepId, refresh);
  const visits = data ? [data.run, ...data.run.cleanups].flatMap(({ stepVisits }) => stepVisits) : [];
  const chosen = visits.find(({ runId, number }) => runId === part && number === visit) ?? visits.at(-1);
  const show = ({ runId, number }: (typeof visits)[number]): void =>
    goTo({ part: runId === run.id ? undefined : runId, visit: number });
  return (
    <section aria-label={stepHeading(stepIn(steps, stepId))} className={classes.panel}>
      <div className={classes.head}>
        <span>{data && formatCount(visits.length, 'visit')}</span>
        <Pagination
          size="xs"
          gap={4}
          total={visits.length}
          value={visits.findIndex((each) => each === chosen) + 1}
          onChange={(nth) => show(visits[nth - 1]!)}
          getItemProps={(nth) => ({ 'aria-label': `Visit ${nth} of ${visits.length}` })}
          withControls={false}
          hideWithOnePage
        />
        <CloseButton
          size="sm"
          ml="auto"
          aria-label="Close the step"
          onClick={() => goTo({ step: undefined })}
        />
      </div>
      {!chosen ? (
        <div className={classes.none}>
          <ErrorNote error={error} />
          {!data && !error && <Loading />}
          {data && (
            <Text size="sm">
              This run {hasEnded(run.status) ? 'did not reach' : 'has not reached'}{' '}
              {stepPhrase(stepIn(steps, stepId))}.
            </Text>
          )}
        </div>
      ) : chosen.runId === run.id ? (
        <VisitDetail run={run} steps={steps} number={chosen.number} item={item} />
      ) : (
        <PartVisitDetail id={chosen.runId} steps={steps} number={chosen.number} item={item} />
      )}
    </section>
  );
}
