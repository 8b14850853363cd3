import { Button, NativeSelect, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useDisclosure } from '@mantine/hooks';
import { useNavigate } from '@tanstack/react-router';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { FormDialog } from '../../ui/form-dialog';
import { NumberInput } from '../../ui/number-input';
import { numberFault } from '../../ui/numbers';
import { Note } from '../../ui/states';
import type { Item } from '../library/item-page';
import { TargetDocument } from '../library/library.generated';
import { StartEvaluationDocument, TargetVersionsDocument } from './evaluations.generated';

export function RunButton({ item }: { item: Item<'evaluation'> }): ReactNode {
  const [asking, { open, close }] = useDisclosure();
  const whyNotRun = useLoad(TargetDocument, { name: item.document.target }).data?.definition.whyNotRun;
  if (!useHasRole('builder')) return null;
  if (whyNotRun)
    return (
      <Text size="sm" c="dimmed">
        {whyNotRun}
      </Text>
    );
  return (
    <>
      <Button leftSection={<Play />} onClick={open}>
        Run
      </Button>
      {asking && <RunDialog item={item} onClose={close} />}
    </>
  );
}

function RunDialog({
  item: { name, document },
  onClose,
}: {
  item: Item<'evaluation'>;
  onClose: () => void;
}): ReactNode {
  const navigate = useNavigate();
  const { target, sideEffects } = document;
  const { version: latest = 1, draft } = useLoad(TargetDocument, { name: target }).data?.definition ?? {};
  const versions = useLoad(TargetVersionsDocument, { name: target }).data?.definitionVersions.nodes ?? [];
  const form = useForm<{ version: string; spendUsd: number | string }>({
    initialValues: { version: '', spendUsd: document.spendUsd ?? '' },
    validate: { spendUsd: numberFault },
  });
  const choices = [
    ...(latest > 0 ? [{ value: '', label: `${latest}, the latest` }] : []),
    ...(draft ? [{ value: latest > 0 ? 'draft' : '', label: `${draft.version}, the draft` }] : []),
    ...versions.flatMap((each) => (each.draft || each.version === latest ? [] : String(each.version))),
  ];

  async function start({ version, spendUsd }: typeof form.values): Promise<void> {
    const variables = {
      name,
      ...(version === 'draft' || latest === 0 ? { draft: true } : { version: Number(version) || null }),
      spendUsd: spendUsd === '' ? null : Number(spendUsd),
    };
    const { data } = await client.mutate({ mutation: StartEvaluationDocument, variables });
    if (data) await navigate({ to: '/results/$id', params: { id: data.startEvaluation.id } });
  }

  return (
    <FormDialog
      title={`Evaluate ${target}`}
      submitLabel="Run"
      danger={sideEffects}
      form={form}
      onSubmit={start}
      onClose={onClose}
    >
      <NativeSelect label="Version" data={choices} data-autofocus {...form.getInputProps('version')} />
      <NumberInput
        label="Spend cap in USD"
        allowDecimal
        placeholder={document.spendUsd ? String(document.spendUsd) : 'No cap'}
        {...form.getInputProps('spendUsd')}
      />
      {sideEffects ? (
        <Note tone="attention">Its calls are really made, also those that change things.</Note>
      ) : (
        <Text size="sm" c="dimmed">
          It runs the cases that are saved, which costs model spend. Only read-only calls are really made.
        </Text>
      )}
    </FormDialog>
  );
}
