import { LIMITS, type RunFilter } from '@forge/domain';
import { Button, Checkbox, Group, Paper, Stack, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { client } from '../../../api/client';
import { useSubmit } from '../../../ui/form';
import { formatCount } from '../../../ui/format';
import { readNumber } from '../../../ui/numbers';
import { ErrorNote } from '../../../ui/states';
import { type BulkOperationFragment, StartBulkDocument } from './bulk.generated';
import { usePreview } from './buttons';
import { ACTIONS } from './words';

function whyNoRate(text: string): string | undefined {
  const rate = readNumber(text);
  const fits =
    typeof rate === 'number' && Number.isInteger(rate) && rate >= 1 && rate <= LIMITS.bulkRunsPerMinute;
  return fits ? undefined : `Give a whole number from 1 to ${formatCount(LIMITS.bulkRunsPerMinute)}.`;
}

interface Props {
  operation: BulkOperationFragment;
  onChanged: () => void;
}

/** The choices that are left once the preview is complete, and the button that starts it. */
export function Confirmation({ operation, onChanged }: Props): ReactNode {
  const { id, action, filter, currentVersion, counts } = operation;
  const isRetry = action === 'retry';
  const preview = usePreview({ replace: true });
  const form = useForm({
    initialValues: {
      acceptSideEffects: false,
      askFirst: false,
      undo: false,
      perMinute: String(LIMITS.defaultRetriesPerMinute),
    },
    validate: { perMinute: whyNoRate },
  });
  const { onSubmit, busy, error } = useSubmit(form, ({ perMinute, ...choices }) => {
    const variables = { id, ...choices, perMinute: isRetry ? (readNumber(perMinute) as number) : null };
    return client.mutate({ mutation: StartBulkDocument, variables }).finally(onChanged);
  });
  const { askFirst } = form.values;
  const accepts = form.values.acceptSideEffects && !askFirst;
  const runs = counts.ready + (accepts || askFirst ? counts.risky : 0);
  const parts = [
    `${formatCount(counts.ready, 'run')} can be ${isRetry ? 'retried without repeating a side effect' : 'cancelled'}.`,
    counts.risky > 0 && `${formatCount(counts.risky)} could repeat a call that was already made.`,
    counts.skipped > 0 && `${formatCount(counts.skipped)} cannot be ${ACTIONS[action].done.toLowerCase()}.`,
  ];
  return (
    <Paper component="form" aria-label="Confirm" withBorder p="md" radius="lg" onSubmit={onSubmit} noValidate>
      <Stack gap="sm">
        <div>
          <Text fw={600}>{parts.filter(Boolean).join(' ')}</Text>
          <Text size="sm" c="dimmed">
            Nothing has been done yet. Only the runs that are listed below are touched, whatever comes to
            match later.
          </Text>
        </div>
        {counts.risky > 0 && (
          <>
            <Checkbox
              label={`Retry the other ${formatCount(counts.risky)} too, and ask before each such call`}
              description="Each waits at its call. If that went through, take it as done and give its output."
              {...form.getInputProps('askFirst', { type: 'checkbox' })}
            />
            <Checkbox
              label={`Also retry the ${formatCount(counts.risky)} that could repeat a call`}
              description="I have checked their calls, and accept that these may happen again. Otherwise they are held back."
              {...form.getInputProps('acceptSideEffects', { type: 'checkbox' })}
              checked={accepts}
              disabled={askFirst}
            />
          </>
        )}
        {isRetry ? (
          <Checkbox
            label="Use the latest versions"
            description="Otherwise each retry has the versions that its run had. Changing this makes a new preview."
            checked={currentVersion}
            disabled={preview.busy}
            onChange={({ target }) => preview.open(action, filter as RunFilter, target.checked)}
          />
        ) : (
          <Checkbox
            label="Undo the steps that have an undo, latest first"
            {...form.getInputProps('undo', { type: 'checkbox' })}
          />
        )}
        <ErrorNote error={error} />
        <Group justify="space-between" align="end" gap="sm">
          {isRetry && (
            <TextInput
              label="Retries a minute"
              inputMode="numeric"
              w={180}
              {...form.getInputProps('perMinute')}
            />
          )}
          <Button
            type="submit"
            ml="auto"
            color={!isRetry || accepts ? 'red' : undefined}
            loading={busy}
            disabled={runs === 0 || preview.busy}
          >
            {ACTIONS[action].verb} {formatCount(runs, 'run')}
          </Button>
        </Group>
      </Stack>
    </Paper>
  );
}
