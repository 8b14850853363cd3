import { PUBLISH_REQUEST } from '@forge/domain';
import { Button, Checkbox, Group, Stack, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useCallback, useEffect, useState } from 'react';
import { client } from '../../api/client';
import { useLoad } from '../../api/query';
import { Dialog } from '../../ui/dialog';
import { useSubmit } from '../../ui/form';
import { formatCount } from '../../ui/format';
import { LeaveGuard } from '../../ui/leave-guard';
import { TextLink } from '../../ui/links';
import { ErrorNote, Loading, Note } from '../../ui/states';
import { STATUSES } from '../../ui/status';
import { Origin, Question } from './approval-card';
import { GivenValues } from './approval-form';
import {
  ApprovalDocument,
  DecideManyDocument,
  type DecideManyMutation,
  type InboxQuery,
} from './approvals.generated';
import classes from './inbox-page.module.css';
import { warnIfTooLate } from './too-late';

export type InboxRow = InboxQuery['approvals']['nodes'][number];

/** By id, each as it was when it was ticked, so that the server refuses one that has been edited since. */
export type Ticked = ReadonlyMap<string, InboxRow>;

const WORDS = {
  approve: { verb: 'Approve', done: 'approved' },
  reject: { verb: 'Reject', done: 'rejected' },
} as const;

export interface Batch {
  decision: keyof typeof WORDS;
  rows: InboxRow[];
}

/** A call whose outcome is unknown has answers of its own, and a change of Forge's has a review. */
export function canTick({ status, kind, source, canReject }: InboxRow): boolean {
  const needsItsCard = kind === 'unknownOutcome' || kind === 'change' || source === PUBLISH_REQUEST;
  return status === 'pending' && canReject && !needsItsCard;
}

interface BarProps {
  rows: InboxRow[];
  ticked: Ticked;
  onTick: (ticked: Ticked) => void;
  onDecide: (batch: Batch) => void;
}

export function SelectionBar({ rows, ticked, onTick, onDecide }: BarProps): ReactNode {
  const open = rows.filter(canTick);
  const chosen = open.flatMap(({ id }) => ticked.get(id) ?? []);
  if (open.length === 0) return null;
  const all = chosen.length === open.length;
  return (
    <div className={classes.bar}>
      <Checkbox
        size="xs"
        label={chosen.length > 0 ? `${chosen.length} selected` : 'Select all'}
        checked={all}
        indeterminate={chosen.length > 0 && !all}
        onChange={() => onTick(new Map(all ? [] : open.map((row) => [row.id, ticked.get(row.id) ?? row])))}
      />
      {chosen.length > 0 &&
        (['approve', 'reject'] as const).map((decision) => (
          <Button
            key={decision}
            size="compact-sm"
            fz="xs"
            variant={decision === 'approve' ? 'filled' : 'default'}
            onClick={() => onDecide({ decision, rows: chosen })}
          >
            {WORDS[decision].verb} {chosen.length}
          </Button>
        ))}
    </div>
  );
}

type Results = DecideManyMutation['decideApprovals'];

export function DecideManyDialog({
  batch,
  onDecided,
  onClose,
}: {
  batch: Batch;
  onDecided: () => void;
  onClose: () => void;
}): ReactNode {
  const { decision, rows } = batch;
  const title = `${WORDS[decision].verb} ${formatCount(rows.length, 'request')}`;
  const [results, setResults] = useState<Results>();
  const [shown, setShown] = useState<string[]>([]);
  const onShown = useCallback((id: string) => setShown((ids) => [...ids, id]), []);
  const unseen = decision === 'approve' && rows.some(({ id }) => !shown.includes(id));
  const form = useForm({ initialValues: { comment: '' } });
  const { onSubmit, busy, error } = useSubmit(form, async ({ comment }) => {
    const approvals = rows.map(({ id, revision }) => ({ id, revision }));
    const variables = { approvals, decision, comment: comment.trim() || undefined };
    const decided = (await client.mutate({ mutation: DecideManyDocument, variables })).data?.decideApprovals;
    setResults(decided);
    warnIfTooLate(decided?.flatMap(({ approval }) => approval ?? []) ?? []);
    onDecided();
  });
  return (
    <Dialog title={title} size={720} onClose={onClose}>
      {results ? (
        <Report rows={rows} done={WORDS[decision].done} results={results} onClose={onClose} />
      ) : (
        <form onSubmit={onSubmit}>
          <Stack>
            <ul className={classes.batch} aria-label="Selected" tabIndex={0}>
              {rows.map((row) => (
                <Asked key={row.id} row={row} onShown={onShown} />
              ))}
            </ul>
            {decision === 'approve' && rows.some((row) => row.form) && (
              <Note tone="attention">
                One that asks for values is approved with those that it has now, and refused if any is
                missing.
              </Note>
            )}
            <Textarea
              label={decision === 'reject' ? 'Reason' : 'Comment'}
              description="Optional. It is recorded with each."
              autosize
              maxRows={8}
              data-autofocus
              {...form.getInputProps('comment')}
            />
            <ErrorNote error={error} />
            <Group justify="end" gap="xs">
              <Button variant="default" disabled={busy} onClick={onClose}>
                Cancel
              </Button>
              <Button
                type="submit"
                color={decision === 'reject' ? 'red' : undefined}
                loading={busy}
                disabled={unseen}
              >
                {title}
              </Button>
            </Group>
          </Stack>
          <LeaveGuard isDirty={form.isDirty()} isBusy={busy} />
        </form>
      )}
    </Dialog>
  );
}

/** Read apart from the list, which is fetched at every change, because a fan-out's previews can be large. */
function Asked({
  row: { id, summary },
  onShown,
}: {
  row: InboxRow;
  onShown: (id: string) => void;
}): ReactNode {
  const { data, error } = useLoad(ApprovalDocument, { id }, { cache: false });
  const approval = data?.approval;
  useEffect(() => approval && onShown(approval.id), [approval, onShown]);
  return (
    <li aria-label={summary}>
      {approval ? (
        <Stack gap="xs">
          <Origin approval={approval} />
          <Question approval={approval} />
          <GivenValues approval={approval} />
        </Stack>
      ) : error ? (
        <ErrorNote error={error} />
      ) : (
        <Loading rows={1} />
      )}
    </li>
  );
}

export function Report({
  rows,
  done,
  results,
  onClose,
}: {
  rows: Pick<InboxRow, 'id' | 'summary'>[];
  /** What was done to each, in words. */
  done: string;
  results: Results;
  onClose: () => void;
}): ReactNode {
  const refused = results.filter(({ error }) => error);
  const short = results.filter(({ approval }) => approval?.status === 'pending').length;
  const decided = results.length - refused.length - short;
  return (
    <Stack gap="sm">
      <Stack gap="sm" role="status">
        {decided > 0 && (
          <Note tone="good" icon={STATUSES.approved.icon}>
            {formatCount(decided, 'request')} {done}.
          </Note>
        )}
        {short > 0 && (
          <Note tone="neutral">
            Your approval is recorded on {formatCount(short, 'request')} that others must approve too.
          </Note>
        )}
        {refused.map(({ id, error }) => (
          <Note
            key={id}
            tone="bad"
            title={`${error?.code === 'ALREADY_DECIDED' ? 'Decided before' : 'Not decided'}: ${rows.find((row) => row.id === id)?.summary}`}
          >
            {error?.message}{' '}
            <TextLink to="/inbox/$id" params={{ id }} search underline="always" c="inherit" onClick={onClose}>
              Open it
            </TextLink>
          </Note>
        ))}
      </Stack>
      <Button ml="auto" variant="default" onClick={onClose} autoFocus>
        Done
      </Button>
    </Stack>
  );
}
