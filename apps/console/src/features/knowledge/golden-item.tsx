import { placeOf } from '@forge/domain';
import { Button, Group, Paper, SimpleGrid, Stack, Text, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { Check, Pencil, X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { client } from '../../api/client';
import { readError } from '../../api/errors';
import { useHasRole } from '../../app/session';
import { Overtaken } from '../../ui/form';
import { FormDialog } from '../../ui/form-dialog';
import { LongText } from '../../ui/long-text';
import { notifyError } from '../../ui/notify';
import { Labelled } from '../../ui/page';
import { Tag } from '../../ui/status';
import { useSteady } from '../../ui/steady';
import { LabelledValue } from '../../ui/value';
import { type GoldenItemFragment, ReviewGoldenItemDocument } from './golden.generated';

type Edits = Pick<GoldenItemFragment, 'question' | 'answer'>;

interface Props {
  item: GoldenItemFragment;
  onReviewed: () => void;
}

/** `seen` is the item as the reviewer read it. The server refuses the review if it has changed since. */
function review(
  seen: GoldenItemFragment,
  status: GoldenItemFragment['status'],
  edits?: Partial<Edits>,
): Promise<unknown> {
  const base = { status: seen.status, question: seen.question, answer: seen.answer };
  return client.mutate({
    mutation: ReviewGoldenItemDocument,
    variables: { id: seen.id, status, base, ...edits },
  });
}

/** An item beside the passage that it was written from. */
export function GoldenCard({ item, onReviewed, onEdit }: Props & { onEdit: () => void }): ReactNode {
  const { status, question, answer, reason, edited, document, passage } = item;
  const isSteady = useSteady(status);

  function decide(to: typeof status): void {
    if (isSteady) void review(item, to).catch(notifyError).then(onReviewed);
  }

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
                  aria-disabled={!isSteady}
                  onClick={() => decide('accepted')}
                >
                  Accept
                </Button>
              )}
              <Button size="xs" variant="default" leftSection={<Pencil />} onClick={onEdit}>
                Edit
              </Button>
              {status !== 'rejected' && (
                <Button
                  size="xs"
                  variant="default"
                  leftSection={<X />}
                  aria-disabled={!isSteady}
                  onClick={() => decide('rejected')}
                >
                  Reject
                </Button>
              )}
            </Group>
          )}
        </Stack>
        <Paper bg="var(--sunken)" p="sm">
          <Labelled label={[document, placeOf(item)].filter(Boolean).join(' · ')}>
            {passage ? (
              <LongText text={passage} />
            ) : (
              <Text size="sm" c="dimmed">
                The document has been replaced or deleted, and no longer has the passage that this was written
                from.
              </Text>
            )}
          </Labelled>
        </Paper>
      </SimpleGrid>
    </Paper>
  );
}

export function EditGoldenDialog({ item, onReviewed, onClose }: Props & { onClose: () => void }): ReactNode {
  const form = useForm<Edits>({ initialValues: { question: item.question, answer: item.answer } });
  // Only what was changed here is sent, so that someone else's edit of the other field stays.
  const changed = (field: keyof Edits): string | undefined =>
    form.isDirty(field) ? form.values[field] : undefined;
  const seen = useRef(item);
  const [theirs, setTheirs] = useState<Edits>();

  async function save(): Promise<void> {
    const edits = { question: changed('question'), answer: changed('answer') };
    await review(seen.current, 'accepted', edits).catch((error: unknown) => {
      const { message, details } = readError(error);
      if (!details.latest) throw error;
      const latest = { ...item, ...details.latest };
      setTheirs(latest);
      throw new Overtaken(message, () => (seen.current = latest));
    });
    onReviewed();
    onClose();
  }

  return (
    <FormDialog
      title="Edit the item"
      submitLabel="Save and accept"
      form={form}
      onSubmit={save}
      onClose={onClose}
    >
      <Textarea label="Question" autosize data-autofocus {...form.getInputProps('question')} />
      <Textarea label="Answer" autosize minRows={2} {...form.getInputProps('answer')} />
      {theirs && theirs.question !== item.question && (
        <LabelledValue label="Their question" value={theirs.question} />
      )}
      {theirs && theirs.answer !== item.answer && (
        <LabelledValue label="Their answer" value={theirs.answer} />
      )}
    </FormDialog>
  );
}
