import { hasEnded, type IssuePriority, type IssueStatus, isOpenIssue } from '@forge/domain';
import { Button, NativeSelect, SimpleGrid, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useParams } from '@tanstack/react-router';
import { Pencil, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { TextLink } from '../../ui/links';
import { Markdown } from '../../ui/markdown';
import { notifyError } from '../../ui/notify';
import { Page, Section } from '../../ui/page';
import { RelativeTime } from '../../ui/time';
import { Unloaded } from '../../ui/when-loaded';
import { LiveRunCard } from '../mission/live-run-card';
import { RunsProgressedDocument } from '../mission/mission.generated';
import { Activity, CommentForm } from './activity';
import { AssigneePicker } from './assignee-picker';
import { IssueDialog } from './issue-dialog';
import {
  AssignIssueDocument,
  IssueDocument,
  type IssueQuery,
  IssuesChangedDocument,
  UpdateIssueDocument,
} from './issues.generated';
import { choicesOf, IssueStatusTag, PRIORITY_NAMES, STATUS_NAMES } from './words';

const PARENT = (
  <TextLink to="/issues" activeOptions={{ exact: true }}>
    Issues
  </TextLink>
);

export function IssuePage(): ReactNode {
  const { id } = useParams({ from: '/app/issues/$id' });
  const { data, error, refresh } = useLoad(IssueDocument, { id });
  useLive(IssuesChangedDocument, refresh);
  useLive(RunsProgressedDocument, refresh);
  const writes = useHasRole('member');
  const [editing, { open, close }] = useDisclosure();
  if (!data)
    return (
      <Page title="Issue" parent={PARENT}>
        <Unloaded error={error} refresh={refresh} />
      </Page>
    );

  const { issue } = data;
  const { number, title, body, status, author, createdAt, run } = issue;
  return (
    <Page
      title={`#${number} ${title}`}
      parent={PARENT}
      width="narrow"
      badge={<IssueStatusTag status={status} />}
      description={
        <>
          Filed by {author.name} <RelativeTime at={createdAt} />
        </>
      }
      actions={
        writes && (
          <Button variant="default" leftSection={<Pencil />} onClick={open}>
            Edit
          </Button>
        )
      }
    >
      <Fields issue={issue} disabled={!writes} />
      {body && <Markdown text={body} />}
      {run && !hasEnded(run.status) && <LiveRunCard run={run} onStopped={refresh} />}
      <Section title="Activity">
        <Activity id={issue.id} />
      </Section>
      {writes && <CommentForm id={issue.id} />}
      {editing && <IssueDialog issue={issue} onClose={close} />}
    </Page>
  );
}

function Fields({ issue, disabled }: IssueQuery & { disabled: boolean }): ReactNode {
  const { id, status, priority, assignee, run } = issue;
  const isAtWork = run !== null && !hasEnded(run.status);
  const [held, setHeld] = useState<{ change: () => Promise<unknown> }>();
  const make = (change: () => Promise<unknown>, stopsRun = false): void =>
    stopsRun && isAtWork ? setHeld({ change }) : void change().catch(notifyError);
  const update = (changes: { status?: IssueStatus; priority?: IssuePriority }): void =>
    make(
      () => client.mutate({ mutation: UpdateIssueDocument, variables: { id, ...changes } }),
      !isOpenIssue(changes.status ?? 'todo'),
    );
  const assign = (handle: string | null | undefined): void =>
    make(() => client.mutate({ mutation: AssignIssueDocument, variables: { id, assignee: handle } }), true);
  const mayRestart =
    !disabled && !isAtWork && isOpenIssue(status) && assignee?.handle && assignee.kind !== 'person';
  return (
    <>
      <SimpleGrid cols={{ base: 1, xs: 3 }} spacing="sm">
        <NativeSelect
          label="Status"
          disabled={disabled}
          data={choicesOf(STATUS_NAMES)}
          value={status}
          onChange={({ target }) => update({ status: target.value as IssueStatus })}
        />
        <NativeSelect
          label="Priority"
          disabled={disabled}
          data={choicesOf(PRIORITY_NAMES)}
          value={priority}
          onChange={({ target }) => update({ priority: target.value as IssuePriority })}
        />
        <AssigneePicker
          key={String(Boolean(held))}
          disabled={disabled}
          value={assignee && { value: assignee.handle ?? ' ', label: assignee.name }}
          onChange={(chosen) => assign(chosen?.value)}
        />
      </SimpleGrid>
      {mayRestart && (
        <Button variant="default" mr="auto" leftSection={<Play />} onClick={() => assign(assignee.handle)}>
          Give it to {assignee.name} again
        </Button>
      )}
      {held && (
        <ConfirmDialog
          title={`Stop ${assignee?.name}?`}
          confirmLabel="Stop it and go on"
          danger
          onConfirm={held.change}
          onClose={() => setHeld(undefined)}
        >
          <Text size="sm">It is at work on this issue, and this change stops its run.</Text>
        </ConfirmDialog>
      )}
    </>
  );
}
