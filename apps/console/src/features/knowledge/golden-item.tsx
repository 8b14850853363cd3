import { placeOf } from '@forge/domain';
import { Button, Group, Paper, SimpleGrid, Stack, Text, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useDisclosure } from '@mantine/hooks';
import { Check, Pencil, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { useHasRole } from '../../app/session';
import { FormDialog } from '../../ui/form-dialog';
import { LongText } from '../../ui/long-text';
import { notifyError } from '../../ui/notify';
import { Labelled } from '../../ui/page';
import { Tag } from '../../ui/status';
import { type GoldenItemFragment, ReviewGoldenItemDocument } from './golden.generated';

type Edits = Pick<GoldenItemFragment, 'question' | 'answer'>;

/** An item beside the passage that it was written from. */
export function GoldenCard({
  item,
  onReviewed,
}: {
  item: GoldenItemFragment;
  onReviewed: () => void;
}): ReactNode {
  const { id, status, question, answer, reason, edited, document, passage } = item;
  const [editing, { open, close }] = useDisclosure();
  const review = (to: typeof status, edits?: Edits): Promise<void> =>
    client
      .mutate({ mutation: ReviewGoldenItemDocument, variables: { id, status: to, ...edits } })
      .then(onReviewed);
  return (
    <Paper component="article" aria-label={question} withBorder p="md" style={{ overflowWrap: 'anywhere' }}>
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <Stack gap="xs" align="start">
          <Text size="sm" fw={600}>
            {question}
          </Text>
          <LongText text={answer} />
          <Text size="xs" c="dimmed">
            <Tag>{edited ? 'Model-labelled, then edited' : 'Model-labelled'}</Tag>{' '}
            {!edited && `The checker: ${reason}`}
          </Text>
          {useHasRole('builder') && (
            <Group gap="xs" mt="auto">
              {status !== 'accepted' && (
                <Button
                  size="xs"
                  leftSection={<Check />}
                  onClick={() => void review('accepted').catch(notifyError)}
                >
                  Accept
                </Button>
              )}
              <Button size="xs" variant="default" leftSection={<Pencil />} onClick={open}>
                Edit
              </Button>
              {status !== 'rejected' && (
                <Button
                  size="xs"
                  variant="default"
                  leftSection={<X />}
                  onClick={() => void review('rejected').catch(notifyError)}
                >
                  Reject
                </Button>
              )}
            </Group>
          )}
        </Stack>
        <Paper bg="var(--sunken)" p="sm">
          <Labelled label={[document, placeOf(item)].filter(Boolean).join(' · ')}>
            <LongText text={passage} />
          </Labelled>
        </Paper>
      </SimpleGrid>
      {editing && (
        <EditDialog
          initialValues={{ question, answer }}
          onSubmit={(edits) => review('accepted', edits).then(close)}
          onClose={close}
        />
      )}
    </Paper>
  );
}

function EditDialog({
  initialValues,
  ...props
}: {
  initialValues: Edits;
  onSubmit: (edits: Edits) => Promise<void>;
  onClose: () => void;
}): ReactNode {
  const form = useForm({ initialValues });
  return (
    <FormDialog title="Edit the item" submitLabel="Save and accept" form={form} {...props}>
      <Textarea label="Question" autosize data-autofocus {...form.getInputProps('question')} />
      <Textarea label="Answer" autosize minRows={2} {...form.getInputProps('answer')} />
    </FormDialog>
  );
}
