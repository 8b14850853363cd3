import type { Step } from '@forge/domain';
import { Button, Group, NativeSelect, Stack, Text, Textarea } from '@mantine/core';
import { Paperclip, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client';
import { useLoad } from '../../../api/query';
import { useAttachments } from '../../../ui/attachments';
import { Dialog } from '../../../ui/dialog';
import { useFieldsForm } from '../../../ui/fields';
import { ChooseButton } from '../../../ui/file-choosers';
import { useSubmit } from '../../../ui/form';
import { LeaveGuard } from '../../../ui/leave-guard';
import { ErrorNote, ErrorState, Loading } from '../../../ui/states';
import { STATUSES } from '../../../ui/status';
import { formatExact } from '../../../ui/time';
import { variableFields } from '../../runs/variable-fields';
import { type Base, useEditing } from '../context';
import { stepTitle } from '../words';
import { TrialResult } from './trial-result';
import { EarlierRunsDocument, type EarlierRunsQuery, TryStepDocument } from './trial.generated';

export function TrialDialog({ step, onClose }: { step: Step; onClose: () => void }): ReactNode {
  const { base } = useEditing();
  return (
    <Dialog title={`Try “${stepTitle(step)}”`} size={760} onClose={onClose}>
      {base ? (
        <WithRuns step={step} base={base} />
      ) : (
        <Text size="sm">Save once first. After that, you can try any change before you save it.</Text>
      )}
    </Dialog>
  );
}

function WithRuns({ step, base }: { step: Step; base: Base }): ReactNode {
  const { data, error, refresh } = useLoad(
    EarlierRunsDocument,
    { name: base.document.name },
    { cache: false },
  );
  if (data?.definition.whyNotRun) return <Text size="sm">{data.definition.whyNotRun}</Text>;
  if (data) return <TrialForm step={step} base={base} runs={data.runs.nodes} />;
  return error ? <ErrorState error={error} onRetry={refresh} /> : <Loading rows={2} />;
}

/** By definition, so that editing and trying again goes back to the same values. */
const lastChosen = new Map<string, string>();

function TrialForm({
  step,
  base,
  runs,
}: {
  step: Step;
  base: Base;
  runs: EarlierRunsQuery['runs']['nodes'];
}): ReactNode {
  const { edited } = useEditing();
  const { name, variables: saved = {} } = base.document;
  const choices = [
    ...runs.map(({ id, status, version, createdAt }) => ({
      value: id,
      label: `The run of ${formatExact(createdAt)} · ${STATUSES[status].label} · v${version}`,
    })),
    { value: '', label: 'No earlier run: I will type them' },
  ];
  const [runId, setRunId] = useState(
    (choices.find(({ value }) => value === lastChosen.get(name)) ?? choices[0]!).value,
  );
  const [trialId, setTrialId] = useState<string>();
  // An earlier run has no value for a variable that is new.
  const fields = variableFields(edited.variables).filter(
    (field) => !runId || !Object.hasOwn(saved, field.name),
  );
  const { form, inputs, read, fileIds } = useFieldsForm(fields, { input: '' });
  const attachments = useAttachments();
  const { onSubmit, busy, error } = useSubmit(form, async (texts) => {
    lastChosen.set(name, runId);
    setTrialId(undefined);
    const values = { vars: read(texts), ...(runId ? { runId } : { input: texts.input }) };
    const ids = [...fileIds(texts), ...(runId ? [] : await attachments.ids())];
    const variables = {
      name,
      stepId: step.id,
      edited: JSON.stringify(edited),
      ...values,
      fileIds: ids.length > 0 ? ids : undefined,
    };
    setTrialId((await client.mutate({ mutation: TryStepDocument, variables })).data?.tryStep.id);
  });
  return (
    <Stack gap="sm">
      <Text size="sm" c="dimmed">
        Runs this step alone, as it is now. Models and read-only calls are real. Anything else is shown and
        not sent.
      </Text>
      <form onSubmit={onSubmit} noValidate>
        <Stack gap="sm">
          <Group gap="xs" align="end" wrap="nowrap">
            <NativeSelect
              label="Values from"
              flex={1}
              data={choices}
              value={runId}
              onChange={({ target }) => setRunId(target.value)}
            />
            <Button type="submit" leftSection={<Play />} loading={busy} autoFocus>
              Try
            </Button>
          </Group>
          {inputs}
          {!runId && (
            <Textarea
              label="Input"
              description="Text or JSON"
              autosize
              minRows={2}
              maxRows={12}
              {...form.getInputProps('input')}
            />
          )}
          {!runId && (
            <Group gap={6}>
              {attachments.list}
              <ChooseButton
                of="files"
                variant="subtle"
                color="gray"
                leftSection={<Paperclip />}
                onPick={attachments.add}
              >
                Attach files
              </ChooseButton>
            </Group>
          )}
          <ErrorNote error={error} />
          <LeaveGuard isDirty={form.isDirty() && !trialId} isBusy={false} />
        </Stack>
      </form>
      {trialId && <TrialResult key={trialId} id={trialId} step={step} />}
    </Stack>
  );
}
