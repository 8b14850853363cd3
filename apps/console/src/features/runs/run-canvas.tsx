import { hasEnded, type Step } from '@forge/domain';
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
import { VisitDetail } from './visit-detail';

interface Props {
  run: Run;
  steps: Map<string, Step>;
}

/** It reads one row for each step, so a run of any length costs the same. */
export function RunCanvas({ run, steps }: Props): ReactNode {
  const { step } = usePlace();
  const goTo = useGoTo(run.id);
  const { data, error, refresh } = useLoad(StepStatesDocument, { id: run.id }, { cache: false });
  useRefreshOn(({ type }) => type === 'step.status', refresh);
  const inOrder = useMemo(() => [...steps.values()], [steps]);
  const states = useMemo(
    () =>
      data &&
      new Map(
        data.run.steps.map(({ stepId, status, visitCount }) => [stepId, { status, visits: visitCount }]),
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
  const { visit, item } = usePlace();
  const goTo = useGoTo(run.id);
  const { data, error, refresh } = useLoad(StepVisitsDocument, { id: run.id, stepId }, { cache: false });
  useRefreshOn((event) => event.type === 'step.status' && event.stepId === stepId, refresh);
  const numbers = data?.run.visitNumbers ?? [];
  const number = numbers.find((each) => each === visit) ?? numbers.at(-1);
  return (
    <section aria-label={stepHeading(stepIn(steps, stepId))} className={classes.panel}>
      <div className={classes.head}>
        <span>{data && formatCount(numbers.length, 'visit')}</span>
        <Pagination
          size="xs"
          gap={4}
          total={numbers.length}
          value={numbers.indexOf(number ?? 0) + 1}
          onChange={(nth) => goTo({ visit: numbers[nth - 1] })}
          getItemProps={(nth) => ({ 'aria-label': `Visit ${nth} of ${numbers.length}` })}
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
      {number === undefined ? (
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
      ) : (
        <VisitDetail run={run} steps={steps} number={number} item={item} />
      )}
    </section>
  );
}
