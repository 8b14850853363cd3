import { flatSteps, hasEnded, type Step } from '@forge/domain';
import { Anchor, Group, Stack } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { Loading, Note } from '../../../ui/states';
import { WithPart } from '../../runs/parts';
import { OpenPlaceContext, type Place, ShownRunContext } from '../../runs/place';
import { StopButton } from '../../runs/stop-button';
import { PartVisitDetail, VisitDetail } from '../../runs/visit-detail';

/** The visit of a trial, as a run's page would show it. */
export function TrialResult({ id, step }: { id: string; step: Step }): ReactNode {
  const [{ part, visit, item }, setPlace] = useState<Place>({});
  const steps = new Map(flatSteps({ steps: [step] }).map((each) => [each.id, each]));
  const open = (runId: string, place: Place): void =>
    setPlace({ ...place, part: runId === id ? undefined : runId });
  return (
    <WithPart id={id}>
      {(run) => (
        <Stack gap="xs" role="region" aria-label="Result">
          <ShownRunContext value={run}>
            <OpenPlaceContext value={open}>
              {part ? (
                <PartVisitDetail id={part} steps={steps} number={visit} item={item} />
              ) : run.visitCount > 0 ? (
                <VisitDetail run={run} steps={steps} number={1} item={item} />
              ) : (
                !hasEnded(run.status) && <Loading rows={2} />
              )}
            </OpenPlaceContext>
          </ShownRunContext>
          {run.error && (run.visitCount === 0 || run.error.code === 'stopped') && (
            <Note tone="bad">{run.error.message}</Note>
          )}
          {run.waitingFor.map(({ message }) => (
            <Note key={message} tone="attention">
              {message}
            </Note>
          ))}
          <Group justify="space-between">
            <Anchor size="sm" href={`/runs/${id}`} target="_blank">
              Open in a new tab
            </Anchor>
            {!hasEnded(run.status) && <StopButton run={run} onStopped={() => undefined} />}
          </Group>
        </Stack>
      )}
    </WithPart>
  );
}
