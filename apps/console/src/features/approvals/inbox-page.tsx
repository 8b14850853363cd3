import { Checkbox, SegmentedControl, Stack, Text } from '@mantine/core';
import { Link, useNavigate, useParams, useSearch } from '@tanstack/react-router';
import { ArrowLeft, ArrowRight, History, Inbox, MousePointerClick } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { formatCount } from '../../ui/format';
import { ButtonLink } from '../../ui/links';
import { Page } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState, ErrorState, Loading } from '../../ui/states';
import { StatusBadge } from '../../ui/status';
import { RelativeTime, TimeLeft } from '../../ui/time';
import { ApprovalCard } from './approval-card';
import { ApprovalDocument, InboxDocument } from './approvals.generated';
import { ApprovalsChangedDocument } from './changes.generated';
import {
  type Batch,
  canTick,
  DecideManyDialog,
  type InboxRow,
  SelectionBar,
  type Ticked,
} from './decide-many';
import classes from './inbox-page.module.css';
import { APPROVAL_KINDS } from './kinds';
import { SameCause } from './same-cause';

const VIEWS = [
  {
    value: 'mine',
    label: 'For me',
    filter: { closed: false, mine: true },
    empty: 'Nothing is waiting for you',
  },
  { value: 'all', label: 'All waiting', filter: { closed: false }, empty: 'Nothing is waiting' },
  { value: 'past', label: 'Past', filter: { closed: true }, empty: 'No decisions yet' },
] as const;

/** The open card is chosen by the URL, never by its place in the list, which moves as questions come and go. */
export function InboxPage(): ReactNode {
  const search = useSearch({ from: '/app/inbox' });
  const { id } = useParams({ strict: false });
  const navigate = useNavigate();
  const view = VIEWS.find(({ value }) => value === search.show) ?? VIEWS[0];
  const query = useLoad(InboxDocument, { ...view.filter, open: !view.filter.closed, after: search.after });
  useLive(ApprovalsChangedDocument, query.refresh);
  const rows = query.data?.approvals.nodes ?? [];
  const total = query.data?.approvals.total;
  const [ticked, setTicked] = useState<Ticked>(new Map());
  const [batch, setBatch] = useState<Batch>();

  function toggle(row: InboxRow): void {
    const next = new Map(ticked);
    if (!next.delete(row.id)) next.set(row.id, row);
    setTicked(next);
  }

  const views = (
    <SegmentedControl
      aria-label="Show"
      size="sm"
      data={VIEWS.map(({ value, label }) => ({ value, label }))}
      value={view.value}
      onChange={(show) =>
        void navigate({ to: '/inbox', search: { show: show === 'mine' ? undefined : show } })
      }
    />
  );
  const empty = (
    <EmptyState icon={view.filter.closed ? History : Inbox} title={view.empty} manual="guides/payment">
      When a run needs a person to decide, it waits and asks here.
    </EmptyState>
  );
  return (
    <Page
      title="Inbox"
      description={total ? `${formatCount(total)} waiting, the most urgent first` : undefined}
      actions={views}
    >
      <div
        className={classes.panes}
        data-open={id ? '' : undefined}
        data-split={id || rows.length > 0 ? '' : undefined}
      >
        <div className={classes.listPane}>
          <PagedList query={query} select={(data) => data.approvals} empty={empty}>
            {(nodes) => (
              <div className={classes.frame}>
                <SelectionBar rows={nodes} ticked={ticked} onTick={setTicked} onDecide={setBatch} />
                <ul className={classes.list} aria-label="Approvals">
                  {nodes.map((row) => (
                    <li key={row.id}>
                      {canTick(row) && (
                        <Checkbox
                          size="xs"
                          className={classes.tick}
                          aria-label={`Select ${row.summary}`}
                          checked={ticked.has(row.id)}
                          onChange={() => toggle(row)}
                        />
                      )}
                      <RowLink row={row} />
                    </li>
                  ))}
                </ul>
              </div>
            )}
          </PagedList>
        </div>
        <div className={classes.cardPane}>
          {id ? (
            <OpenApproval
              key={id}
              id={id}
              next={rows.find((row) => row.id !== id && row.status === 'pending')}
            />
          ) : (
            <EmptyState icon={MousePointerClick} title="Pick one from the list">
              {view.filter.closed
                ? 'See what was asked, and who decided.'
                : 'See exactly what will happen before you decide.'}
            </EmptyState>
          )}
        </div>
      </div>
      {batch && (
        <DecideManyDialog
          batch={batch}
          onDecided={() => setTicked(new Map())}
          onClose={() => setBatch(undefined)}
        />
      )}
    </Page>
  );
}

function RowLink({ row }: { row: InboxRow }): ReactNode {
  const { id, kind, status, summary, source, createdAt, quorum, votes } = row;
  const deadline = row.deadline ?? row.escalatesAt;
  const { icon: Icon } = APPROVAL_KINDS[kind];
  const pending = status === 'pending';
  return (
    <Link to="/inbox/$id" params={{ id }} search state className={classes.row}>
      <Icon />
      <div>
        <Text size="sm" fw={500} lineClamp={2}>
          {summary}
        </Text>
        <div className={classes.meta}>
          <span>
            {source} · <RelativeTime at={createdAt} />
          </span>
          {!pending && <StatusBadge status={status} />}
          {pending && quorum > 1 && <span>{`${votes.length}/${quorum}`}</span>}
          {pending && deadline && (
            <span>
              <TimeLeft until={deadline} /> left
            </span>
          )}
        </div>
      </div>
    </Link>
  );
}

function OpenApproval({ id, next }: { id: string; next: InboxRow | undefined }): ReactNode {
  const { data, error, refresh } = useLoad(ApprovalDocument, { id });
  const search = useSearch({ from: '/app/inbox' });
  useLive(ApprovalsChangedDocument, refresh);
  return (
    <Stack gap="sm">
      <ButtonLink
        to="/inbox"
        search={search}
        activeOptions={{ exact: true }}
        variant="default"
        size="xs"
        leftSection={<ArrowLeft />}
        className={classes.back}
      >
        Back to the list
      </ButtonLink>
      {data?.approval.kind === 'unknownOutcome' && (
        <SameCause id={id} isPending={data.approval.status === 'pending'} />
      )}
      {data ? (
        <ApprovalCard approval={data.approval} />
      ) : error ? (
        <ErrorState error={error} onRetry={refresh} />
      ) : (
        <Loading />
      )}
      {next && data && data.approval.status !== 'pending' && (
        <ButtonLink
          to="/inbox/$id"
          params={{ id: next.id }}
          search={search}
          variant="default"
          rightSection={<ArrowRight />}
          ml="auto"
        >
          Next waiting
        </ButtonLink>
      )}
    </Stack>
  );
}
