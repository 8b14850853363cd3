import type { DefinitionOf, Timing } from '@forge/domain';
import { Autocomplete, NativeSelect, SegmentedControl, SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { FormDialog } from '../../../ui/form-dialog';
import { useWriteDefinition } from '../../definitions/write';
import { SpanField } from '../span-field';
import { type TriggerDialogProps, useTriggerForm } from '../trigger-form';
import { CronField } from './cron-field';
import { Preview } from './next-runs';
import { findZones, presentName, zoneNamed } from './zones';

type Schedule = DefinitionOf<'schedule'>;

const MODES = [
  { value: 'cron', label: 'At specific times' },
  { value: 'every', label: 'At regular intervals' },
];
const CATCH_UPS = [
  { value: 'latest', label: 'The latest, within an hour' },
  { value: 'never', label: 'Never' },
  { value: 'within', label: 'Within a time' },
  { value: 'always', label: 'Always' },
];
const OVERLAPS = [
  { value: 'allow', label: 'Start beside it' },
  { value: 'skip', label: 'Skip this one' },
  { value: 'queue', label: 'Wait for it to end' },
];

function textsOf(saved: Schedule | undefined): Record<string, string> {
  const { cron = '0 9 * * *', every, catchUp = 'latest', overlap = 'allow' } = saved ?? {};
  const isWindow = !CATCH_UPS.some(({ value }) => value === catchUp);
  return {
    mode: every ? 'every' : 'cron',
    cron,
    every: every ?? '1h',
    timezone: saved
      ? (saved.timezone ?? 'UTC')
      : presentName(Intl.DateTimeFormat().resolvedOptions().timeZone),
    catchUp: isWindow ? 'within' : catchUp,
    window: isWindow ? catchUp : '1h',
    overlap,
  };
}

export function ScheduleDialog(props: TriggerDialogProps): ReactNode {
  const { trigger, onSaved, onClose } = props;
  const saved = trigger?.document as Schedule | undefined;
  const write = useWriteDefinition(trigger);
  const first = textsOf(saved);
  const { form, head, tail, read } = useTriggerForm('schedule', props, first);
  const { mode, cron = '', every, timezone = '', catchUp, window, overlap } = form.values;
  const timing: Timing = mode === 'cron' ? { cron: cron.trim(), timezone: zoneNamed(timezone) } : { every };

  async function save(): Promise<void> {
    const document: Schedule = {
      ...saved,
      cron: undefined,
      every: undefined,
      timezone: undefined,
      ...read(),
      ...timing,
      kind: 'schedule',
      catchUp: catchUp === 'within' ? window : catchUp === 'latest' ? undefined : catchUp,
      overlap: overlap === 'allow' ? undefined : (overlap as Schedule['overlap']),
    };
    await write(document).finally(onSaved);
    onClose();
  }

  return (
    <FormDialog
      title={trigger ? `Edit ${trigger.name}` : 'New schedule'}
      submitLabel={trigger ? 'Save' : 'Create'}
      form={form}
      onSubmit={save}
      onClose={onClose}
    >
      {head}
      <SegmentedControl aria-label="Type" data={MODES} {...form.getInputProps('mode')} />
      {mode === 'cron' ? (
        <>
          <CronField
            cron={cron}
            onCron={(text) => form.setFieldValue('cron', text)}
            input={form.getInputProps('cron')}
          />
          <Autocomplete
            label="Time zone"
            placeholder="A city, such as New York"
            data={findZones(timezone).slice(0, 50)}
            filter={({ options }) => options}
            {...form.getInputProps('timezone')}
            onFocus={({ target }) => target.select()}
            onBlur={() => form.setFieldValue('timezone', zoneNamed(timezone))}
          />
        </>
      ) : (
        <SpanField
          label="Time between runs"
          first={every ?? '1h'}
          onChange={(text) => form.setFieldValue('every', text)}
        />
      )}
      <Preview timing={timing} name={trigger?.name} />
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
        <NativeSelect label="Catch up missed runs" data={CATCH_UPS} {...form.getInputProps('catchUp')} />
        <NativeSelect label="If a run is under way" data={OVERLAPS} {...form.getInputProps('overlap')} />
      </SimpleGrid>
      {catchUp === 'within' && (
        <SpanField
          label="How late a run may start"
          first={window ?? '1h'}
          onChange={(text) => form.setFieldValue('window', text)}
        />
      )}
      {tail}
    </FormDialog>
  );
}
