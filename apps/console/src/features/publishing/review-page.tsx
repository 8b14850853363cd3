import {
  DRAFTABLE_KINDS,
  type DefinitionKind,
  isError,
  namespaceOf,
  nounOf,
  pathOfDefinition,
} from '@forge/domain';
import { Button, Checkbox, Group, Stack, Text, Title } from '@mantine/core';
import { useNavigate, useParams, useSearch } from '@tanstack/react-router';
import { Hourglass, Play, SearchX, ShieldAlert, ShieldCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { capitalised } from '../../ui/format';
import { TextLink } from '../../ui/links';
import { Page, Section } from '../../ui/page';
import { EmptyState, Note } from '../../ui/states';
import { Tag } from '../../ui/status';
import { RelativeTime } from '../../ui/time';
import { Unloaded } from '../../ui/when-loaded';
import { ApprovalsChangedDocument } from '../approvals/changes.generated';
import { asDocument } from '../definitions/documents';
import { UsedBy } from '../definitions/used-by';
import { Diff, DiffText } from '../editor/diff';
import { ReplayPanel } from '../replays/review-panel';
import { StartDialog } from '../runs/start-dialog';
import { liveWords, ReviewLink } from './draft-note';
import { Evaluations, type Trying } from './evaluations';
import { PublishReviewDocument } from './publishing.generated';
import type { Review, ReviewItem } from './review';
import { ReviewActions } from './review-actions';
import { UpdateDraft } from './update-draft';

/** For a skill or a config, how many of the agents and workflows that use it are offered to try it with. */
const USERS_TRIED = 5;

export function ReviewPage(): ReactNode {
  const { kind: typed, name = '' } = useParams({ strict: false });
  const { version = '' } = useSearch({ strict: false });
  const kind = DRAFTABLE_KINDS.find((each) => each === typed);
  if (!kind)
    return (
      <Page title="Review">
        <EmptyState icon={SearchX} title="There is nothing to review here">
          This kind has no drafts.
        </EmptyState>
      </Page>
    );
  return (
    <ReviewOf
      key={`${kind}/${name}`}
      kind={kind}
      name={name}
      asked={/^[1-9]\d{0,8}$/.test(version) ? Number(version) : undefined}
    />
  );
}

/** Everything that a person weighs before a version goes live or is trusted. */
function ReviewOf({
  kind,
  name,
  asked,
}: {
  kind: DefinitionKind;
  name: string;
  asked: number | undefined;
}): ReactNode {
  const navigate = useNavigate();
  const [chosen, setChosen] = useState<string[]>();
  const query = useLoad(PublishReviewDocument, { kind, name, version: asked, chosen }, { cache: false });
  useLive(ApprovalsChangedDocument, query.refresh);
  const review = query.data?.publishReview;
  const first = review?.items[0];
  const parent = <TextLink to={pathOfDefinition({ kind, name })}>{first?.definition.title ?? name}</TextLink>;
  if (!query.data || !review || !first)
    return (
      <Page title="Review" parent={parent}>
        <Unloaded {...query} />
      </Page>
    );

  const included = review.items.filter((item) => item.included);
  const isRunnable = namespaceOf(kind) === 'runnable';
  const users = query.data.usedBy.users.filter((user) => namespaceOf(user.kind) === 'runnable');
  const draft = included.some(({ version }) => version.draft);
  const targets = isRunnable ? [name] : draft ? users.slice(0, USERS_TRIED).map((user) => user.name) : [];
  const since =
    included
      .map(({ version }) => version.createdAt)
      .sort()
      .at(-1) ?? '';
  const version = isRunnable ? first.version.version : undefined;
  const include = (id: string, on: boolean): void =>
    setChosen([
      ...included.map((item) => item.definition.id).filter((each) => each !== id),
      ...(on ? [id] : []),
    ]);
  const showNewest = (): void => void navigate({ to: '.', search: {} }).then(query.refresh);

  return (
    <Page
      title={`Review version ${first.version.version}`}
      parent={parent}
      description={liveWords(first.definition.liveVersion)}
      badge={first.version.draft && <Tag tone="attention">Draft</Tag>}
      actions={<ReviewActions review={review} first={first} refresh={query.refresh} />}
    >
      <Standing review={review} first={first} />
      <Stack gap="xl">
        {review.items.map((item) => (
          <Changes
            key={item.definition.id}
            item={item}
            isFirst={item === first}
            onInclude={include}
            onUpdated={showNewest}
          />
        ))}
        <UsedBy kind={kind} name={name} title="What will use it" />
        {targets.map((target) => (
          <Checks key={target} trying={{ target, draft, version, since }} />
        ))}
      </Stack>
    </Page>
  );
}

/** What stands in its way, and who has been asked. */
function Standing({
  review,
  first: { definition, version },
}: {
  review: Review;
  first: ReviewItem;
}): ReactNode {
  const isAdmin = useHasRole('admin');
  const { publishRequest: request, draft, untrustedParts } = definition;
  const parts = untrustedParts.filter(
    (part) => !review.items.some((item) => item.included && item.definition.name === part.name),
  );
  return (
    <>
      {request && (
        <Note tone="neutral" icon={Hourglass}>
          {request.requester.name} asked the admins to publish and trust version {request.version},{' '}
          <RelativeTime at={request.createdAt} />.{' '}
          {isAdmin && (
            <TextLink to="/inbox" underline="always">
              Answer in the Inbox
            </TextLink>
          )}
        </Note>
      )}
      {!request && review.needsAdmin && (
        <Note tone="neutral" icon={ShieldAlert}>
          Runs keep to the trusted version, so it takes an admin to publish this one.
        </Note>
      )}
      {draft && draft.version > version.version && (
        <Note tone="attention">
          There is a newer draft, which this leaves as it is.{' '}
          <ReviewLink of={definition}>Review version {draft.version}</ReviewLink>
        </Note>
      )}
      {!version.draft && version.trusted && version.version === definition.liveVersion && (
        <Note tone="good" icon={ShieldCheck}>
          Version {version.version} is live and trusted.
        </Note>
      )}
      {review.problems.map((problem, index) => (
        <Note
          key={index}
          tone={isError(problem) ? 'bad' : 'attention'}
          title={[problem.file, problem.field].filter(Boolean).join(', ')}
        >
          {capitalised(problem.message)}
        </Note>
      ))}
      {parts.map((part) => (
        <Note key={`${part.kind}/${part.name}`} tone="attention" icon={ShieldAlert}>
          The {part.kind} {part.name} is untrusted, and so are the steps that rest on it.{' '}
          <ReviewLink of={part}>Review {part.name}</ReviewLink>
        </Note>
      ))}
    </>
  );
}

interface ChangesProps {
  item: ReviewItem;
  isFirst: boolean;
  onInclude: (id: string, on: boolean) => void;
  onUpdated: () => void;
}

function Changes({ item, isFirst, onInclude, onUpdated }: ChangesProps): ReactNode {
  const { definition, version, against, diff, obstacle, outdated, needed, included } = item;
  const { id, kind, name, trustedVersion } = definition;
  const isAdmin = useHasRole('admin');
  const title = isFirst
    ? against
      ? `Changes since version ${against}`
      : 'The whole version'
    : `The ${nounOf(kind)} ${name}, which it uses`;
  return (
    <Section
      title={title}
      description={
        <>
          Version {version.version}, saved by {version.author.name} <RelativeTime at={version.createdAt} />
        </>
      }
    >
      <Stack gap="xs">
        {!isFirst && (
          <Checkbox
            label={`Publish this draft of ${name} too`}
            description={
              needed
                ? 'It has never been published, so it must be.'
                : 'Runs and evaluations of the draft use it either way.'
            }
            checked={included}
            disabled={needed}
            onChange={({ target }) => onInclude(id, target.checked)}
          />
        )}
        {obstacle && included && (
          <Note tone="bad">
            {obstacle}
            {outdated && definition.draft && <UpdateDraft item={item} onDone={onUpdated} />}
          </Note>
        )}
        <DiffText label={isFirst ? 'Changes' : `Changes to ${name}`} diff={diff} />
        {isAdmin && against !== null && trustedVersion === null && (
          <>
            <Title order={3}>No version of it is trusted, so trusting this one vouches for all of it</Title>
            <Diff label={`The whole of ${name}`} before={null} after={asDocument(version.document)} />
          </>
        )}
      </Stack>
    </Section>
  );
}

/** The evidence: a run by hand, evaluations, and a replay of real runs. */
function Checks({ trying }: { trying: Trying }): ReactNode {
  const { target, draft } = trying;
  const [starting, setStarting] = useState(false);
  return (
    <Section title={`Try ${target} with this change`}>
      <Stack gap="sm">
        <Group gap="sm">
          <Button variant="default" leftSection={<Play />} onClick={() => setStarting(true)}>
            {draft ? 'Run the draft' : 'Run it'}
          </Button>
          <Text size="sm" c="dimmed">
            This is a real run: its calls are made.
          </Text>
        </Group>
        <Evaluations trying={trying} />
        <ReplayPanel {...trying} />
      </Stack>
      {starting && (
        <StartDialog name={target} tries={draft ? 'draft' : 'edit'} onClose={() => setStarting(false)} />
      )}
    </Section>
  );
}
