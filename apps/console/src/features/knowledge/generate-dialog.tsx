import { formatUsd, LIMITS, whyCapIsShort } from '@forge/domain';
import { SimpleGrid } from '@mantine/core';
import { useForm } from '@mantine/form';
import { Calculator } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { useLoad } from '../../api/query';
import { FormDialog } from '../../ui/form-dialog';
import { formatCount } from '../../ui/format';
import { NumberInput } from '../../ui/number-input';
import { numberFault } from '../../ui/numbers';
import { ErrorNote, Loading, Note } from '../../ui/states';
import { ModelSelect } from '../editor/model-select';
import {
  GenerateGoldenSetDocument,
  GoldenEstimateDocument,
  type GoldenEstimateQueryVariables,
} from './golden.generated';

interface Values {
  items: number | string;
  capUsd: number | string;
  writer: string | undefined;
  checker: string | undefined;
}

export function GenerateDialog({
  collection,
  onClose,
}: {
  collection: string;
  onClose: () => void;
}): ReactNode {
  const form = useForm<Values>({
    initialValues: { items: 20, capUsd: '', writer: undefined, checker: undefined },
    validate: {
      items: numberFault,
      capUsd: (cap) => !(Number(cap) > 0) && 'Set the most that it may spend.',
    },
  });
  const { items, capUsd, writer, checker } = form.values;
  const request = {
    collection,
    items: Math.min(Number(items) || 0, LIMITS.goldenItemsPerGeneration + 1),
    writer,
    checker,
  };
  const start = (): Promise<void> =>
    client
      .mutate({ mutation: GenerateGoldenSetDocument, variables: { ...request, capUsd: Number(capUsd) } })
      .then(onClose);
  return (
    <FormDialog
      title="Generate a golden set"
      submitLabel="Generate"
      form={form}
      onSubmit={start}
      onClose={onClose}
    >
      <SimpleGrid cols={2} spacing="sm">
        <NumberInput label="Items" data-autofocus {...form.getInputProps('items')} />
        <NumberInput label="Spend cap in USD" allowDecimal {...form.getInputProps('capUsd')} />
        <ModelSelect label="Writer" value={writer} onChange={(name) => form.setFieldValue('writer', name)} />
        <ModelSelect
          label="Checker"
          placeholder="The same"
          value={checker}
          onChange={(name) => form.setFieldValue('checker', name)}
        />
      </SimpleGrid>
      <Estimate request={request} capUsd={Number(capUsd) || 0} />
    </FormDialog>
  );
}

function Estimate({ request, capUsd }: { request: GoldenEstimateQueryVariables; capUsd: number }): ReactNode {
  const { data, error } = useLoad(GoldenEstimateDocument, request, { cache: false });
  if (!data) return error ? <ErrorNote error={error} /> : <Loading rows={1} />;
  const { items, estimateUsd, leastCapUsd, writer, checker } = data.estimateGoldenSet;
  const warning = capUsd > 0 && whyCapIsShort(capUsd, leastCapUsd);
  return (
    <Note tone={warning ? 'attention' : 'neutral'} icon={warning ? undefined : Calculator} role="status">
      About {formatUsd(estimateUsd)} for {formatCount(items, 'item')}, written by {writer.name} and checked by{' '}
      {checker.name}.{items < request.items && ' There are no more passages without an item.'}{' '}
      {warning || `The smallest cap that works is ${formatUsd(leastCapUsd)}.`}
    </Note>
  );
}
