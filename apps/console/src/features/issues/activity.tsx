import type { IssuePriority, IssueStatus, RunStatus } from '@forge/domain';
import { Button, Group, Paper, Stack, Text, Textarea } from '@mantine/core';
import { isNotEmpty, useForm } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { useSubmit } from '../../ui/form';
import { typedSince, useKeeping, useKeptText } from '../../ui/kept-text';
import { TextLink } from '../../ui/links';
import { Markdown } from '../../ui/markdown';
import { ErrorNote } from '../../ui/states';
import { STATUSES } from '../../ui/status';
import { RelativeTime } from '../../ui/time';
import { WhenLoaded } from '../../ui/when-loaded';
import {
  CommentOnIssueDocument,
  IssueActivityDocument,
  type IssueActivityQuery,
  IssuesChangedDocument,
} from './issues.generated';
import { PRIORITY_NAMES, STATUS_NAMES } from './words';

type Entry = IssueActivityQuery['issueActivity']['nodes'][number];

const DEEDS: Record<Entry['kind'], (entry: Entry) => string> = {
  created: () => 'filed this',
  edited: ({ value }) => `edited the ${value}`,
  status: ({ value }) => `set the status to ${STATUS_NAMES[value as IssueStatus]}`,
  priority: ({ value }) => `set the priority to ${PRIORITY_NAMES[value as IssuePriority]}`,
  assigned: ({ assignee }) => (assignee ? `assigned it to ${assignee.name}` : 'unassigned it'),
  claimed: () => 'claimed it',
  comment: () => 'commented',
  summary: ({ value }) =>
    value === 'succeeded'
      ? 'finished'
      : `did not finish (${STATUSES[value as RunStatus].label.toLowerCase()})`,
};

/** A page of entries, oldest first, under the pages before it. */
export function Activity({ id, after }: { id: string; after?: string | null }): ReactNode {
  const query = useLoad(IssueActivityDocument, { id, after });
  useLive(IssuesChangedDocument, query.refresh);
  const [showsEarlier, setShowsEarlier] = useState(false);
  return (
    <WhenLoaded query={query}>
      {({ issueActivity: { nodes, pageInfo } }) => (
        <Stack gap="xs">
          {pageInfo.hasNextPage &&
            (showsEarlier ? (
              <Activity id={id} after={pageInfo.endCursor} />
            ) : (
              <Button variant="default" size="xs" mr="auto" onClick={() => setShowsEarlier(true)}>
                Show earlier activity
              </Button>
            ))}
          {nodes.toReversed().map((entry) => (
            <EntryView key={entry.id} entry={entry} />
          ))}
        </Stack>
      )}
    </WhenLoaded>
  );
}

function EntryView({ entry }: { entry: Entry }): ReactNode {
  const { kind, author, actingFor, text, runId, createdAt } = entry;
  const line = (
    <Text size="sm" c="dimmed">
      <Text span inherit fw={500} c="var(--mantine-color-text)">
        {author.name}
      </Text>
      {actingFor && `, for ${actingFor.name},`} {DEEDS[kind](entry)} · <RelativeTime at={createdAt} />
      {runId && (
        <>
          {' '}
          ·{' '}
          <TextLink to="/runs/$id" params={{ id: runId }} underline="always" c="inherit">
            Open the run
          </TextLink>
        </>
      )}
    </Text>
  );
  if (!text) return line;
  return (
    <Paper
      withBorder
      px="md"
      py="sm"
      role="group"
      aria-label={`${kind === 'summary' ? 'Summary' : 'Comment'} by ${author.name}`}
    >
      <Stack gap={6}>
        {line}
        <Markdown text={text} />
      </Stack>
    </Paper>
  );
}

export function CommentForm({ id }: { id: string }): ReactNode {
  const kept = useKeptText(id);
  const form = useForm({
    initialValues: { text: kept.first },
    validate: { text: isNotEmpty('Write something first.') },
  });
  useKeeping(kept, form.values.text);
  const { onSubmit, busy, error } = useSubmit(form, async ({ text }) => {
    await client.mutate({ mutation: CommentOnIssueDocument, variables: { id, text } });
    const rest = typedSince(text, form.getValues().text);
    kept.keep(rest);
    form.setFieldValue('text', rest);
  });
  return (
    <form onSubmit={onSubmit}>
      <Stack gap="xs">
        <Textarea
          aria-label="Your comment"
          placeholder="Write a comment, in Markdown"
          autosize
          minRows={2}
          maxRows={14}
          {...form.getInputProps('text')}
        />
        <ErrorNote error={error} />
        <Group justify="end">
          <Button type="submit" variant="default" loading={busy}>
            Comment
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
