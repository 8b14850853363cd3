import { isError, pathOfDefinition } from '@forge/domain';
import { Button, Checkbox, Text, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useNavigate } from '@tanstack/react-router';
import { Rocket, Send, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useHasRole } from '../../app/session';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { FormDialog } from '../../ui/form-dialog';
import { notifyDone } from '../../ui/notify';
import { DiscardDraftDocument, PublishDocument, RequestPublishingDocument } from './publishing.generated';
import { type Review, type ReviewItem, versionsOf } from './review';

interface Props {
  review: Review;
  first: ReviewItem;
  refresh: () => void;
}

type DialogProps = Props & { onClose: () => void };

export function ReviewActions(props: Props): ReactNode {
  const { review, first } = props;
  const [dialog, setDialog] = useState<'publish' | 'ask' | 'discard'>();
  const isAdmin = useHasRole('admin');
  const included = review.items.filter((item) => item.included);
  const hasDrafts = included.some(({ version }) => version.draft);
  const lacksTrust = hasDrafts || included.some(({ version }) => !version.trusted);
  const isBlocked = included.some(({ obstacle }) => obstacle) || review.problems.some(isError);
  const mayPublish = isAdmin ? lacksTrust : hasDrafts && !review.needsAdmin;
  const shared = { ...props, onClose: () => setDialog(undefined) };
  return (
    <>
      {first.definition.draft?.version === first.version.version && (
        <Button variant="default" leftSection={<Trash2 />} onClick={() => setDialog('discard')}>
          Discard
        </Button>
      )}
      {!isAdmin && lacksTrust && (
        <Button
          variant={mayPublish ? 'default' : undefined}
          leftSection={<Send />}
          disabled={isBlocked}
          onClick={() => setDialog('ask')}
        >
          Ask an admin
        </Button>
      )}
      {mayPublish && (
        <Button leftSection={<Rocket />} disabled={isBlocked} onClick={() => setDialog('publish')}>
          {hasDrafts ? (isAdmin ? 'Publish and trust' : 'Publish') : 'Trust'}
        </Button>
      )}
      {dialog === 'publish' && <PublishDialog {...shared} />}
      {dialog === 'ask' && <AskDialog {...shared} />}
      {dialog === 'discard' && <DiscardDialog {...shared} />}
    </>
  );
}

function PublishDialog({ review, first, refresh, onClose }: DialogProps): ReactNode {
  const navigate = useNavigate();
  const isAdmin = useHasRole('admin');
  const [trust, setTrust] = useState(isAdmin);
  // What the page showed as the dialog opened, whatever has been loaded behind it since.
  const [items] = useState(() => versionsOf(review));
  const included = review.items.filter((item) => item.included);
  const hasDrafts = included.some(({ version }) => version.draft);
  const mayWithhold =
    isAdmin && hasDrafts && included.every(({ definition }) => definition.trustedVersion === null);
  const verb = hasDrafts ? 'Publish' : 'Trust';

  async function publish(): Promise<void> {
    await client
      .mutate({ mutation: PublishDocument, variables: { items, trust } })
      .catch((error: unknown) => {
        refresh();
        throw error;
      });
    notifyDone(`Version ${items[0]?.version} is live${trust ? ' and trusted' : ''}.`);
    await navigate({ to: pathOfDefinition(first.definition), ignoreBlocker: true });
  }

  return (
    <ConfirmDialog
      title={`${verb} ${items.map(({ name, version }) => `${name} v${version}`).join(', ')}?`}
      confirmLabel={verb}
      onConfirm={publish}
      onClose={onClose}
    >
      <Text size="sm">
        Triggers and callers get it at once. Runs that are under way keep their version.{' '}
        {trust
          ? 'Its runs may use every MCP server and secret of this workspace.'
          : 'It is untrusted, so its runs may use only what allows untrusted use.'}
      </Text>
      {mayWithhold && (
        <Checkbox label="Trust it too" checked={trust} onChange={({ target }) => setTrust(target.checked)} />
      )}
    </ConfirmDialog>
  );
}

function AskDialog({ review, refresh, onClose }: DialogProps): ReactNode {
  const form = useForm({ initialValues: { note: '' } });
  const [items] = useState(() => versionsOf(review));

  async function ask({ note }: typeof form.values): Promise<void> {
    await client.mutate({ mutation: RequestPublishingDocument, variables: { items, note } }).finally(refresh);
    notifyDone('The admins have been asked.');
    onClose();
  }

  return (
    <FormDialog
      title="Ask an admin to publish"
      submitLabel="Ask"
      form={form}
      onSubmit={ask}
      onClose={onClose}
    >
      <Text size="sm">
        The request goes to their Inbox. Approving it publishes and trusts exactly what this page shows.
      </Text>
      <Textarea
        label="Note"
        description="What changes, and why"
        autosize
        minRows={2}
        data-autofocus
        {...form.getInputProps('note')}
      />
    </FormDialog>
  );
}

function DiscardDialog({ first, refresh, onClose }: DialogProps): ReactNode {
  const navigate = useNavigate();
  const [{ definition, version }] = useState(first);
  const { kind, name } = definition;
  const isOnlyDraft = definition.version === 0;

  async function discard(): Promise<void> {
    const variables = { kind, name, version: version.version };
    await client.mutate({ mutation: DiscardDraftDocument, variables }).catch((error: unknown) => {
      refresh();
      throw error;
    });
    notifyDone('The draft is discarded.');
    const page = pathOfDefinition(definition);
    await navigate({ to: isOnlyDraft ? page.replace(/\/[^/]+$/, '') : page, ignoreBlocker: true });
  }

  return (
    <ConfirmDialog
      title={`Discard the draft of ${name}?`}
      confirmLabel="Discard"
      danger
      onConfirm={discard}
      onClose={onClose}
    >
      <Text size="sm">
        {isOnlyDraft
          ? 'It has never been published, so it is deleted with all its drafts.'
          : `Version ${version.version} stays in the history, from where it can be made a draft again.`}
      </Text>
    </ConfirmDialog>
  );
}
