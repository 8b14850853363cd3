import type { IssuePriority } from '@forge/domain';
import { NativeSelect, SimpleGrid, Textarea, TextInput } from '@mantine/core';
import { isNotEmpty, useForm } from '@mantine/form';
import { useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { FormDialog } from '../../ui/form-dialog';
import { type Assignee, AssigneePicker } from './assignee-picker';
import { CreateIssueDocument, UpdateIssueDocument } from './issues.generated';
import { choicesOf, PRIORITY_NAMES } from './words';

interface Props {
  /** Absent for a new one. */
  issue?: { id: string; title: string; body: string };
  onClose: () => void;
}

export function IssueDialog({ issue, onClose }: Props): ReactNode {
  const navigate = useNavigate();
  const form = useForm<{ title: string; body: string; priority: IssuePriority; assignee: Assignee | null }>({
    initialValues: { title: issue?.title ?? '', body: issue?.body ?? '', priority: 'normal', assignee: null },
    validate: { title: isNotEmpty('Enter a title.') },
  });
  async function save({ title, body, priority, assignee }: typeof form.values): Promise<void> {
    if (issue) {
      // Only what was changed, so that someone else's change to the other stays.
      const variables = {
        id: issue.id,
        title: form.isDirty('title') ? title : null,
        body: form.isDirty('body') ? body : null,
      };
      return client.mutate({ mutation: UpdateIssueDocument, variables }).then(onClose);
    }
    const { data } = await client.mutate({
      mutation: CreateIssueDocument,
      variables: { title, body, priority, assignee: assignee?.value },
    });
    if (data) await navigate({ to: '/issues/$id', params: { id: data.createIssue.id } });
  }
  return (
    <FormDialog
      title={issue ? 'Edit the issue' : 'New issue'}
      submitLabel={issue ? 'Save' : 'Create'}
      form={form}
      onSubmit={save}
      onClose={onClose}
    >
      <TextInput label="Title" autoComplete="off" data-autofocus {...form.getInputProps('title')} />
      <Textarea
        label="Description"
        description="Markdown"
        autosize
        minRows={4}
        maxRows={14}
        {...form.getInputProps('body')}
      />
      {!issue && (
        <SimpleGrid cols={2} spacing="sm">
          <NativeSelect
            label="Priority"
            data={choicesOf(PRIORITY_NAMES)}
            {...form.getInputProps('priority')}
          />
          <AssigneePicker {...form.getInputProps('assignee')} value={form.values.assignee} />
        </SimpleGrid>
      )}
    </FormDialog>
  );
}
