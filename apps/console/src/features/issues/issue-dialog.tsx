import type { IssuePriority } from '@forge/domain';
import { NativeSelect, SimpleGrid, Textarea, TextInput } from '@mantine/core';
import { isNotEmpty, useForm } from '@mantine/form';
import { useNavigate } from '@tanstack/react-router';
import { type ReactNode, useRef, useState } from 'react';
import { client } from '../../api/client';
import { readError } from '../../api/errors';
import { Overtaken } from '../../ui/form';
import { FormDialog } from '../../ui/form-dialog';
import { LabelledValue } from '../../ui/value';
import { type Assignee, AssigneePicker } from './assignee-picker';
import { CreateIssueDocument, UpdateIssueDocument } from './issues.generated';
import { choicesOf, PRIORITY_NAMES } from './words';

interface Texts {
  title: string;
  body: string;
}

interface Props {
  /** Absent for a new one. */
  issue?: Texts & { id: string };
  onClose: () => void;
}

export function IssueDialog({ issue, onClose }: Props): ReactNode {
  const navigate = useNavigate();
  const form = useForm<{ title: string; body: string; priority: IssuePriority; assignee: Assignee | null }>({
    initialValues: { title: issue?.title ?? '', body: issue?.body ?? '', priority: 'normal', assignee: null },
    validate: { title: isNotEmpty('Enter a title.') },
  });
  const [opened] = useState<Texts | undefined>(issue);
  const base = useRef(opened);
  const [theirs, setTheirs] = useState<Texts>();

  async function edit(id: string, { title, body }: Texts): Promise<void> {
    // Only what was changed, so that someone else's change to the other stays.
    const variables = {
      id,
      title: form.isDirty('title') ? title : null,
      body: form.isDirty('body') ? body : null,
      baseTitle: base.current?.title,
      baseBody: base.current?.body,
    };
    await client.mutate({ mutation: UpdateIssueDocument, variables }).catch((error: unknown) => {
      const { message, details } = readError(error);
      const latest = details.latest as Texts | undefined;
      if (!latest) throw error;
      setTheirs(latest);
      throw new Overtaken(
        `${message} Take from theirs what you want to keep.`,
        () => (base.current = latest),
      );
    });
    onClose();
  }

  async function save({ title, body, priority, assignee }: typeof form.values): Promise<void> {
    if (issue) return edit(issue.id, { title, body });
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
      {theirs && theirs.title !== opened?.title && <LabelledValue label="Their title" value={theirs.title} />}
      {theirs && theirs.body !== opened?.body && (
        <LabelledValue label="Their description" value={theirs.body} />
      )}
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
