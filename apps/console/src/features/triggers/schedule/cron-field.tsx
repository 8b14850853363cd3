import { Button, Chip, Group, NativeSelect, Stack, TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode } from 'react';
import {
  carriedOver,
  cronOf,
  FIRST_PRESETS,
  HOUR_STEPS,
  MINUTE_STEPS,
  type Preset,
  presetOf,
} from './presets';

const WEEKDAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];

const range = (from: number, to: number): number[] =>
  Array.from({ length: to - from + 1 }, (_, index) => from + index);

interface Props {
  cron: string;
  onCron: (cron: string) => void;
  /** Of the expression's own input. */
  input: TextInputProps;
}

/** The expression is the only state, so the controls and the text never disagree. */
export function CronField({ cron, onCron, input }: Props): ReactNode {
  const preset = presetOf(cron);
  return (
    <Stack gap="xs">
      <Button.Group aria-label="Presets">
        {FIRST_PRESETS.map((first) => (
          <Button
            key={first.unit}
            size="xs"
            px={0}
            flex={1}
            tt="capitalize"
            variant={preset?.unit === first.unit ? 'filled' : 'default'}
            aria-pressed={preset?.unit === first.unit}
            onClick={() => preset?.unit !== first.unit && onCron(cronOf(carriedOver(cron, first)))}
          >
            {first.unit}
          </Button>
        ))}
      </Button.Group>
      {preset && <Controls preset={preset} onChange={(changed) => onCron(cronOf(changed))} />}
      <TextInput
        label="Cron expression"
        description="Minute, hour, day of the month, month and weekday, as in crontab"
        autoComplete="off"
        spellCheck={false}
        styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
        {...input}
      />
    </Stack>
  );
}

function Controls({ preset, onChange }: { preset: Preset; onChange: (preset: Preset) => void }): ReactNode {
  const pick = (label: string, field: string, value: number, choices: number[]): ReactNode => (
    <NativeSelect
      label={label}
      data={choices.map(String)}
      value={String(value)}
      onChange={({ target }) => onChange({ ...preset, [field]: Number(target.value) })}
    />
  );
  return (
    <>
      {preset.unit === 'weeks' && (
        <Chip.Group
          multiple
          value={preset.weekdays.map(String)}
          onChange={(days) => days.length > 0 && onChange({ ...preset, weekdays: days.map(Number) })}
        >
          <Group gap={6} role="group" aria-label="Weekdays">
            {[1, 2, 3, 4, 5, 6, 0].map((day) => (
              <Chip key={day} size="xs" value={String(day)}>
                {WEEKDAYS[day]}
              </Chip>
            ))}
          </Group>
        </Chip.Group>
      )}
      <Group grow gap="sm">
        {preset.unit === 'minutes' && pick('Minutes apart', 'step', preset.step, MINUTE_STEPS)}
        {preset.unit === 'hours' && pick('Hours apart', 'step', preset.step, HOUR_STEPS)}
        {preset.unit === 'months' && pick('On day', 'day', preset.day, range(1, 31))}
        {'hour' in preset && pick('At hour', 'hour', preset.hour, range(0, 23))}
        {'minute' in preset && pick('At minute', 'minute', preset.minute, range(0, 59))}
      </Group>
    </>
  );
}
