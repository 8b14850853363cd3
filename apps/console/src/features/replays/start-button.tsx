import { formatUsd, LIMITS } from '@forge/domain';
import { Button, NativeSelect, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useDisclosure } from '@mantine/hooks';
import { useNavigate } from '@tanstack/react-router';
import { Rewind } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { FormDialog } from '../../ui/form-dialog';
import { NumberInput } from '../../ui/number-input';
import { numberFault } from '../../ui/numbers';
import { ReplayTargetDocument, StartReplayDocument } from './replays.generated';

const VERSIONS_LISTED = 200;

interface Props {
  name: string;
  label: string;
  variant?: 'default';
  /** The draft is chosen at first. */
  ofDraft?: boolean;
}

export function StartReplayButton({ name, label, variant, ofDraft }: Props): ReactNode {
  const [asking, { open, close }] = useDisclosure();
  if (!useHasRole('builder')) return null;
  return (
    <>
      <Button variant={variant} leftSection={<Rewind />} onClick={open}>
        {label}
      </Button>
      {asking && <StartDialog name={name} ofDraft={ofDraft} onClose={close} />}
    </>
  );
}

function StartDialog({
  name,
  ofDraft,
  onClose,
}: Pick<Props, 'name' | 'ofDraft'> & { onClose: () => void }): ReactNode {
  const navigate = useNavigate();
  const { version: latest = 1, draft } = useLoad(ReplayTargetDocument, { name }).data?.definition ?? {};
  const form = useForm<{ version: string; last: number | string; spendUsd: number | string }>({
    initialValues: { version: ofDraft ? 'draft' : '', last: LIMITS.defaultReplayRuns, spendUsd: '' },
    validate: { last: numberFault, spendUsd: numberFault },
  });
  const earlier = Array.from({ length: Math.min(latest - 1, VERSIONS_LISTED) }, (_, back) =>
    String(latest - 1 - back),
  );

  async function start({ version, last, spendUsd }: typeof form.values): Promise<void> {
    const given = (value: number | string): number | null => (value === '' ? null : Number(value));
    const variables = {
      name,
      ...(version === 'draft' ? { draft: true } : { version: given(version) }),
      last: given(last),
      spendUsd: given(spendUsd),
    };
    const { data } = await client.mutate({ mutation: StartReplayDocument, variables });
    if (data) await navigate({ to: '/replays/$id', params: { id: data.startReplay.id } });
  }

  return (
    <FormDialog
      title={`Replay the runs of ${name}`}
      submitLabel="Replay"
      form={form}
      onSubmit={start}
      onClose={onClose}
    >
      <NativeSelect
        label="On version"
        data={[
          { value: '', label: `${latest}, the latest` },
          ...((draft ?? ofDraft) ? [{ value: 'draft', label: 'The draft' }] : []),
          ...earlier,
        ]}
        data-autofocus
        {...form.getInputProps('version')}
      />
      <NumberInput label="How many of the newest runs" {...form.getInputProps('last')} />
      <NumberInput
        label="Spend cap in USD"
        description="A model is asked again only where its request has changed. With 0, never."
        allowDecimal
        placeholder={formatUsd(LIMITS.defaultReplayUsd)}
        {...form.getInputProps('spendUsd')}
      />
      <Text size="sm" c="dimmed">
        Nothing is sent and nobody is asked. Each run's record answers its calls, events and approvals.
      </Text>
    </FormDialog>
  );
}
