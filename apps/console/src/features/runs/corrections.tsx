import { asGiven, canonicalJson, type Json, type JsonObject } from '@forge/domain';
import { Stack, Textarea } from '@mantine/core';
import { type ReactNode, useEffect } from 'react';
import { useLoad } from '../../api/query';
import { useFieldsForm } from '../../ui/fields';
import { ErrorNote, Loading } from '../../ui/states';
import { asRunnable } from '../definitions/documents';
import { RetryValuesDocument, type RetryValuesQuery } from './retry.generated';
import { variableFields } from './variable-fields';

/** Only what differs from the run's own. */
export interface Corrections {
  vars?: JsonObject;
  input?: string;
}

interface Props {
  id: string;
  onChange: (corrections: Corrections | 'faulty') => void;
}

/** A run's variables and input, to be changed for its retry. */
export function CorrectionFields(props: Props): ReactNode {
  const { data, error } = useLoad(RetryValuesDocument, { id: props.id }, { cache: false });
  if (data) return <Fields {...props} had={data.run} />;
  return error ? <ErrorNote error={error} /> : <Loading rows={2} />;
}

function Fields({ had, onChange }: Props & { had: RetryValuesQuery['run'] }): ReactNode {
  const { variables } = asRunnable(had.document);
  const vars = had.vars as JsonObject;
  const input = typeof had.input === 'string' ? had.input : JSON.stringify(had.input ?? '', null, 2);
  // A retry has the run's files and no others.
  const fields = variableFields(variables)
    .filter(({ type }) => type !== 'file')
    .map((field) => ({ ...field, value: vars[field.name] }));
  const { form, inputs, read } = useFieldsForm(fields, { input });

  const differs = ([name, value]: [string, Json]): boolean =>
    canonicalJson(value) !== canonicalJson(vars[name] ?? null);
  useEffect(() => {
    if (form.validate().hasErrors) return onChange('faulty');
    const changed = Object.entries(read(form.values)).filter(differs);
    onChange({
      ...(changed.length > 0 && { vars: asGiven(variables, Object.fromEntries(changed)) }),
      ...(form.values.input !== input && { input: form.values.input }),
    });
    // eslint-disable-next-line react-hooks/exhaustive-deps -- The rest follows from the run, which has ended.
  }, [form.values]);

  return (
    <Stack gap="sm">
      {inputs}
      {!had.conversationId && (
        <Textarea label="Input" autosize maxRows={12} {...form.getInputProps('input')} />
      )}
    </Stack>
  );
}
