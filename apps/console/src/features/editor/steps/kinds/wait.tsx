import { hasPlaceholder, type StepOf } from '@forge/domain';
import { NativeSelect } from '@mantine/core';
import { Hourglass } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { DurationField, StepField, TextField } from '../../fields/basic';
import { Columns } from '../../fields/rows';
import { TemplateField } from '../../fields/template-field';
import type { KindEditor } from './kind';

type Wait = StepOf<'wait'>['wait'];

const MODES = {
  time: { label: 'A length of time', blank: '1h' },
  computed: { label: 'A length of time from a variable', blank: '' },
  until: { label: 'A date and time', blank: { until: '' } },
  event: { label: 'An event from outside', blank: { event: '' } },
} satisfies Record<string, { label: string; blank: Wait }>;
type Mode = keyof typeof MODES;

function modeOf(what: Wait, chosen: Mode | undefined): Mode {
  if (typeof what === 'object') return 'until' in what ? 'until' : 'event';
  return chosen === 'computed' || hasPlaceholder(what) ? 'computed' : 'time';
}

export const wait: KindEditor<'wait'> = {
  label: 'Wait',
  icon: Hourglass,
  hint: 'Pause for a while, until a time or until an event',
  blank: { wait: '1h' },
  summary({ wait: what }) {
    if (typeof what === 'string') return `Wait ${what}`;
    return 'until' in what ? `Wait until ${what.until}` : `Wait for the event “${what.event}”`;
  },
  Form: function WaitForm({ slot }): ReactNode {
    const place = slot.at('wait');
    const what = slot.value.wait;
    const [chosen, setChosen] = useState(() => modeOf(what, undefined));
    const mode = modeOf(what, chosen);
    function choose(next: Mode): void {
      setChosen(next);
      place.set(MODES[next].blank);
    }
    const Duration = mode === 'computed' ? TemplateField : DurationField;
    const event = typeof what === 'object' && 'event' in what && place.holding(what);
    return (
      <>
        <Columns>
          <NativeSelect
            label="Wait for"
            data={Object.entries(MODES).map(([value, { label }]) => ({ value, label }))}
            value={mode}
            onChange={({ target }) => choose(target.value as Mode)}
          />
          {typeof what === 'string' && (
            <Duration
              slot={place.holding(what)}
              label="How long"
              {...(mode === 'computed' && { placeholder: '{{minutes}}m' })}
              required
            />
          )}
          {typeof what === 'object' && 'until' in what && (
            <TemplateField
              slot={place.holding(what).at('until')}
              label="Until"
              placeholder="2027-03-14T09:00:00+01:00, or a variable"
              required
            />
          )}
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
