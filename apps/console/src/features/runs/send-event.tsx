import { parseJsonText, valueOfText } from '@forge/domain';
import { Button, Text, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useDisclosure } from '@mantine/hooks';
import { Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { FormDialog } from '../../ui/form-dialog';
import { notifyDone } from '../../ui/notify';
import { SignalRunDocument } from './run.generated';

interface Props {
  runId: string;
  event: string;
}

export function SendEventButton(props: Props): ReactNode {
  const [asking, { open, close }] = useDisclosure();
  return (
    <>
      <Button variant="default" size="xs" mt={6} display="block" leftSection={<Send />} onClick={open}>
        Send the event
      </Button>
      {asking && <SendEventDialog {...props} onClose={close} />}
    </>
  );
}

function SendEventDialog({ runId, event, onClose }: Props & { onClose: () => void }): ReactNode {
  const form = useForm({
    initialValues: { data: '' },
    validate: {
      data: (text) =>
        /^\s*[[{]/.test(text) && parseJsonText(text) === undefined
          ? 'This starts as JSON does, but is not valid JSON.'
          : null,
    },
  });

  async function send({ data: text }: { data: string }): Promise<void> {
    const data = text === '' ? undefined : valueOfText(text);
    await client.mutate({
      mutation: SignalRunDocument,
      variables: { id: runId, event, data },
    });
    notifyDone(`Sent ${event}.`);
    onClose();
  }

  return (
    <FormDialog title={`Send ${event}`} submitLabel="Send" form={form} onSubmit={send} onClose={onClose}>
      <Text size="sm">The run goes on as if the outside system had sent it.</Text>
      <Textarea
        label="Data"
        description="Optional. Text or JSON, which becomes the step's output."
        autosize
        minRows={3}
        maxRows={14}
        data-autofocus
        {...form.getInputProps('data')}
      />
    </FormDialog>
  );
}
