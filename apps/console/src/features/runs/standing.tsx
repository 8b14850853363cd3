import type { FailureState } from '@forge/domain';
import { Stack } from '@mantine/core';
import { CirclePause, ServerOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useHasRole } from '../../app/session';
import { TextLink } from '../../ui/links';
import { LongText } from '../../ui/long-text';
import { Note } from '../../ui/states';
import { STATUSES, statusOfRun } from '../../ui/status';
import { TimeLeft } from '../../ui/time';
import { ConnectModel } from '../settings/models/connect-model';
import type { Run } from './live-run';
import { SendEventButton } from './send-event';

const SINCE_THEN: Partial<Record<FailureState, string>> = {
  retrying: 'This run failed, and a retry is under way',
  retried: 'This run failed, and its retry did not succeed either',
  recovered: 'This run failed, and the work has succeeded since',
};

/** Why the run is not moving, or why it ended as it did. */
export function Standing({
  run: { id, status, error, waitingFor, canControl, failureState = null },
}: {
  run: Pick<Run, 'id' | 'status' | 'error' | 'waitingFor' | 'canControl'> &
    Partial<Pick<Run, 'failureState'>>;
}): ReactNode {
  const isAdmin = useHasRole('admin');
  if (error) {
    const { tone, icon } = STATUSES[statusOfRun({ status, failureState })];
    return (
      <Note tone={tone} icon={icon} title={failureState ? SINCE_THEN[failureState] : undefined}>
        <LongText text={error.message} />
        {error.code === 'no_model' && <ConnectModel />}
      </Note>
    );
  }
  if (waitingFor.length === 0) return null;
  const isOutage = waitingFor.some(({ kind }) => kind === 'worker' || kind === 'temporal');
  // Several approvals often wait for the same people.
  const waits = new Map(waitingFor.map((wait) => [`${wait.message}${wait.runId}`, wait]));
  return (
    <Note tone="attention" icon={isOutage ? ServerOff : CirclePause}>
      <Stack gap={2}>
        {[...waits].map(([key, { message, until, runId, event, credential }]) => (
          <div key={key}>
            {message}{' '}
            {until && (
              <>
                <TimeLeft until={until} /> left.
              </>
            )}
            {runId && (
              <TextLink to="/runs/$id" params={{ id: runId }} underline="always">
                Open that run
              </TextLink>
            )}
            {credential && isAdmin && (
              <TextLink to="/settings/credentials/$name" params={{ name: credential }} underline="always">
                Connect it
              </TextLink>
            )}
            {event && canControl && <SendEventButton runId={id} event={event} />}
          </div>
        ))}
      </Stack>
    </Note>
  );
}
