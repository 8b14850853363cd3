import { readLabelLines } from '@forge/domain';
import { Button, Group, Stack, Text, Textarea } from '@mantine/core';
import { Paperclip, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { useLoad } from '../../api/query';
import { useAttachments } from '../../ui/attachments';
import { Dialog } from '../../ui/dialog';
import { useFieldsForm } from '../../ui/fields';
import { ChooseButton, DropArea } from '../../ui/file-choosers';
import { focusFirstInput, useSubmit } from '../../ui/form';
import { LeaveGuard } from '../../ui/leave-guard';
import { ErrorNote, ErrorState, Loading } from '../../ui/states';
import { useOpenRun } from './place';
import { StartableDocument, type StartableQuery, StartRunDocument } from './start.generated';
import { variableFields } from './variable-fields';
import { type Tried, useVersionChoice } from './version-choice';

interface Props {
  /** Chosen at first. Default: the live version. */
  tries?: Tried;
  onClose: () => void;
}

/** Asks for an agent's or workflow's variables and input, starts it, and goes to the run. */
export function StartDialog({ name, ...props }: Props & { name: string }): ReactNode {
  const { data, error, refresh } = useLoad(StartableDocument, { name }, { cache: false });
  return (
    <Dialog title={`Run ${data?.definition.title ?? name}`} onClose={props.onClose}>
      {data ? (
        <StartForm {...data} {...props} />
      ) : error ? (
        <ErrorState error={error} onRetry={refresh} />
      ) : (
        <Loading rows={3} />
      )}
    </Dialog>
  );
}

function StartForm({ definition, tries, onClose }: StartableQuery & Props): ReactNode {
  const { name, description } = definition;
  const { asked, document, control } = useVersionChoice(definition, tries);
  const { variables, steps } = document ?? {};
  // The one whose variables the form shows.
  const shown = asked.draft ? asked : { version: asked.version ?? definition.liveVersion };
  const openRun = useOpenRun('canvas');
  const { form, inputs, read, fileIds } = useFieldsForm(variableFields(variables), { input: '', labels: '' });
  const attachments = useAttachments();
  const { onSubmit, busy, error } = useSubmit(form, async (texts) => {
    const labels = readLabelLines(texts.labels ?? '');
    const ids = [...fileIds(texts), ...(await attachments.ids())];
    const { data } = await client.mutate({
      mutation: StartRunDocument,
      variables: { name, ...shown, vars: read(texts), input: texts.input || undefined, fileIds: ids, labels },
    });
    if (data) await openRun(data.startRun.id);
    onClose();
  });
  return (
    <form onSubmit={onSubmit} noValidate ref={focusFirstInput}>
      <Stack gap="sm">
        {description && (
          <Text size="sm" c="dimmed">
            {description}
          </Text>
        )}
        {control}
        {inputs}
        <DropArea onPick={attachments.add}>
          <Textarea
            label="Input"
            description={
              steps?.length
                ? 'Optional. Text or JSON, which steps read as {{input}}.'
                : 'What to ask the agent'
            }
            autosize
            minRows={2}
            maxRows={12}
            readOnly={busy}
            {...form.getInputProps('input')}
          />
        </DropArea>
        {attachments.list}
        <Textarea
          label="Labels"
          description="Optional. To find the run by, one on each line."
          placeholder="shop=zurich"
          autosize
          maxRows={6}
          readOnly={busy}
          {...form.getInputProps('labels')}
        />
        <ErrorNote error={error} />
        <Group justify="end" gap="xs" mt="xs">
          <ChooseButton
            of="files"
            variant="subtle"
            color="gray"
            mr="auto"
            leftSection={<Paperclip />}
            disabled={busy}
            onPick={attachments.add}
          >
            Attach files
          </ChooseButton>
          <Button variant="default" disabled={busy} onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" leftSection={<Play />} loading={busy}>
            Run
          </Button>
        </Group>
      </Stack>
      <LeaveGuard isDirty={form.isDirty() || attachments.count > 0} isBusy={busy} />
    </form>
  );
}
