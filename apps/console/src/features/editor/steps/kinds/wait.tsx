import { NativeSelect } from '@mantine/core';
import { Hourglass } from 'lucide-react';
import type { ReactNode } from 'react';
import { DurationField, StepField, TextField } from '../../fields/basic';
import { Columns } from '../../fields/rows';
import type { KindEditor } from './kind';

const MODES = [
  { value: 'time', label: 'A length of time' },
  { value: 'event', label: 'An event from outside' },
];

export const wait: KindEditor<'wait'> = {
  label: 'Wait',
  icon: Hourglass,
  hint: 'Pause for a time, or until an event',
  blank: { wait: '1h' },
  summary: ({ wait: what }) =>
    typeof what === 'string' ? `Wait ${what}` : `Wait for the event “${what.event}”`,
  Form({ slot }): ReactNode {
    const place = slot.at('wait');
    const what = slot.value.wait;
    const mode = (
      <NativeSelect
        label="Wait for"
        data={MODES}
        value={typeof what === 'string' ? 'time' : 'event'}
        onChange={({ target }) => place.set(target.value === 'time' ? '1h' : { event: '' })}
      />
    );
    const event = typeof what === 'object' && place.holding(what);
    return (
      <>
        <Columns>
          {mode}
          {typeof what === 'string' && <DurationField slot={place.holding(what)} label="How long" required />}
          {event && (
            <TextField slot={event.at('event')} label="Event" placeholder="payment_received" required />
          )}
        </Columns>
        {event && (
          <Columns>
            <DurationField slot={event.at('timeout')} label="Give up after" />
            <StepField slot={event.at('onTimeout')} label="Then" none="Fail the step" />
          </Columns>
        )}
      </>
    );
  },
};
