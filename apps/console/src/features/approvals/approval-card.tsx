import { COPILOT } from '@forge/domain';
import { Group, Paper, Progress, Stack, Text } from '@mantine/core';
import { Clock } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { formatCount } from '../../ui/format';
import { TextLink } from '../../ui/links';
import { LongText, MoreButton } from '../../ui/long-text';
import { Labelled } from '../../ui/page';
import { StatusBadge, Tag } from '../../ui/status';
import { RelativeTime, TimeLeft } from '../../ui/time';
import { LabelledValue } from '../../ui/value';
import { OutcomeCard } from '../forge/card';
import { asReview, FreshReview, ReviewView } from '../forge/review';
import { Requested } from '../publishing/requested';
import { FileList } from '../runs/files/file-list';
import { stepPhrase } from '../runs/step-words';
import classes from './approval-card.module.css';
import { GivenValues } from './approval-form';
import type { ApprovalCardFragment } from './approvals.generated';
import { Decision, useMayApprove } from './decision';
import { APPROVAL_KINDS } from './kinds';
import { Outcome } from './outcome';
import { PreviewView, readPreview } from './preview';

interface Props {
  approval: ApprovalCardFragment;
}

/** One question to a person, wherever it shows. Spread the `ApprovalCard` fragment, and refresh on `ApprovalsChanged`. */
export function ApprovalCard({ approval }: Props): ReactNode {
  const { kind, status, summary, output } = approval;
  const { label, icon: Icon } = APPROVAL_KINDS[kind];
  const pending = status === 'pending';
  // Whoever may still approve has them in the form.
  const showsValues =
    !useMayApprove(approval) && (status === 'approved' || (pending && approval.votes.length > 0));
  return (
    <Paper component="article" aria-label={summary} withBorder className={classes.card}>
      <div className={classes.head}>
        <span className={classes.kind} data-tone={pending ? 'attention' : 'neutral'}>
          <Icon />
        </span>
        <div className={classes.origin}>
          <Text size="sm" fw={600}>
            {approval.publishes ? 'Publish and trust' : label}
          </Text>
          <Origin approval={approval} />
        </div>
        <StatusBadge status={status} />
      </div>
      <Stack className={classes.body}>
        <Question approval={approval} />
        {showsValues && <GivenValues approval={approval} />}
        <LabelledValue label="Taken to have returned" value={output} />
        <Reassigned approval={approval} />
        {approval.quorum > 1 && <Votes approval={approval} />}
        {pending && <Deadline approval={approval} />}
        <div role="status" className={classes.outcome}>
          {!pending && <Outcome approval={approval} />}
        </div>
        {approval.card && <OutcomeCard id={approval.id} card={approval.card} />}
      </Stack>
      {pending && (
        <div className={classes.foot}>
          <Decision approval={approval} />
        </div>
      )}
    </Paper>
  );
}

export function Origin({ approval }: Props): ReactNode {
  const { run, source, visit, item, requester, forVisitor, createdAt } = approval;
  return (
    <Text size="xs" c="dimmed">
      {run ? (
        <TextLink
          to="/runs/$id"
          params={{ id: run.id }}
          search={{ visit: String(visit) }}
          underline="always"
          c="inherit"
        >
          {run.title ?? source}
        </TextLink>
      ) : (
        source
      )}
      {source !== COPILOT && !approval.publishes && `, ${stepPhrase(approval)}`}
      {item !== null && `, item ${item + 1}`} · for {forVisitor ? 'a website visitor' : requester.name} ·{' '}
      <RelativeTime at={createdAt} />
    </Text>
  );
}

/** What is asked, and exactly what will happen. */
export function Question({ approval }: Props): ReactNode {
  const review = asReview(approval.review);
  if (review) {
    return (
      <>
        <ReviewView review={review} />
        {approval.status === 'pending' && <FreshReview id={approval.id} />}
      </>
    );
  }
  return (
    <>
      {approval.message && (
        <Text component="div" size="md">
          <LongText text={approval.message} />
        </Text>
      )}
      {approval.publishes && approval.status === 'pending' && <Requested items={approval.publishes} />}
      <Previews approval={approval} />
      {approval.files.length > 0 && (
        <Labelled label="Files">
          <FileList files={approval.files} opens="images" />
        </Labelled>
      )}
    </>
  );
}

function Previews({
  approval: { kind, status, previews, itemCount, revision, firstArgs, message, form },
}: Props): ReactNode {
  const [shown, setShown] = useState(3);
  const edited = firstArgs !== null || (revision > 0 && !form);
  const filled = previews.flatMap((preview) => readPreview(preview) ?? []);
  if (filled.length === 0)
    return !message && <Text>{form ? 'The run needs these values to go on.' : 'Let the run go on?'}</Text>;
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <Text size="sm" fw={600}>
          {status === 'pending'
            ? APPROVAL_KINDS[kind].preview
            : edited
              ? 'What was decided on'
              : 'What was asked'}
          {itemCount !== null && `, for each of ${formatCount(itemCount, 'item')}`}
        </Text>
        {edited && <Tag tone="attention">Edited by an approver</Tag>}
      </Group>
      {filled.slice(0, shown).map((preview, index) =>
        itemCount === null ? (
          <PreviewView key={index} preview={preview} />
        ) : (
          <Labelled key={index} label={`Item ${index + 1}`}>
            <PreviewView preview={preview} />
          </Labelled>
        ),
      )}
      <LabelledValue label="Arguments as first asked" value={firstArgs} />
      {filled.length > shown && (
        <MoreButton onClick={() => setShown(shown + 25)}>
          Show more ({formatCount(filled.length - shown, 'item')} left)
        </MoreButton>
      )}
      {itemCount !== null && itemCount > filled.length && (
        <Text size="sm" fw={500}>
          The decision also covers {formatCount(itemCount - filled.length, 'more item')}, too many to list
          here.
        </Text>
      )}
    </Stack>
  );
}

function Reassigned({ approval: { reassigned } }: Props): ReactNode {
  return (
    reassigned && (
      <Text size="sm" c="dimmed">
        Reassigned by {reassigned.by} <RelativeTime at={reassigned.at} />
        {reassigned.comment && `: ${reassigned.comment}`}
      </Text>
    )
  );
}

function Votes({ approval: { votes, quorum } }: Props): ReactNode {
  const progress = `${votes.length} of ${quorum} approvals`;
  return (
    <Labelled label={progress}>
      <Progress value={(100 * votes.length) / quorum} size="sm" mb={6} aria-label={progress} />
      {votes.map(({ userId, name, onBehalfOf, comment }) => (
        <Text key={userId} size="sm">
          {name} approved{onBehalfOf && ` for ${onBehalfOf}`}
          {comment && `: ${comment}`}
        </Text>
      ))}
    </Labelled>
  );
}

function Deadline({ approval: { deadline, escalatesAt, approveOnTimeout } }: Props): ReactNode {
  const until = deadline ?? escalatesAt;
  if (!until) return null;
  const then = !deadline
    ? 'more people are asked'
    : approveOnTimeout
      ? 'it is approved automatically'
      : 'it expires';
  return (
    <Group gap={6} wrap="nowrap" c="dimmed">
      <Clock />
      <span>
        <TimeLeft until={until} /> left, then {then}
      </span>
    </Group>
  );
}
