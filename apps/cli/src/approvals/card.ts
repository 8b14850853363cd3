import type { Json, Preview } from '@forge/domain';
import { count, formatStatus, relativeTime } from '../terminal/format';
import { facts } from '../terminal/table';
import { indented, lines, oneLine, plain, safeJson, styled, type Text } from '../terminal/text';
import type { Approval } from './approval';

/** A person approves what they see, so nothing is cut, and control characters are shown as escapes. */
function previewView(preview: Preview): Text {
  return lines(
    Object.entries(preview as Record<string, Json>).map(([name, value]) => [
      styled('dim', name),
      '\n',
      indented(typeof value === 'string' && plain(value) === value ? value : safeJson(value, 2)),
    ]),
  );
}

export function cardView(approval: Approval): Text {
  const { previews, itemCount, item, deadline, votes, quorum, revision, decidedBy, message } = approval;
  const isPending = approval.status === 'pending';
  const voters = votes.length > 0 ? ` (${votes.map(({ name }) => name).join(', ')})` : '';
  return lines([
    facts({
      Approval: approval.id,
      Status: formatStatus(approval.status),
      Kind: approval.kind,
      From: `${approval.source}, step ${approval.stepId}${item === null ? '' : `, item ${item + 1}`}`,
      Run: `${approval.runId}, for ${approval.requester.name}`,
      Asked: `${relativeTime(approval.createdAt)}, of ${approval.audience}`,
      Votes: quorum > 1 && `${votes.length} of ${quorum}${voters}`,
      Revision: revision > 0 && styled('yellow', `${revision}: the arguments have been edited`),
      Deadline:
        isPending &&
        deadline &&
        `${relativeTime(deadline)}${approval.approveOnTimeout ? ', and then it is approved' : ''}`,
      'Decided by': decidedBy?.name,
      Comment: approval.comment,
    }),
    message !== null && ['\n', indented(message)],
    ...previews
      .filter((preview) => Object.keys(preview).length > 0)
      .map((preview, index) => [
        '\n',
        itemCount === null ? '' : styled('bold', `Item ${index + 1} of ${itemCount}\n`),
        previewView(preview),
      ]),
    itemCount !== null &&
      itemCount > previews.length &&
      `\nAnd ${count(itemCount - previews.length, 'more item')}.`,
  ]);
}

/** The commands that answer it. */
export function choicesView({ id, kind, revision, argsSchema, whyNotApprove }: Approval): Text {
  const approve = `forge approvals approve ${id}${revision > 0 ? ` --revision ${revision}` : ''}`;
  const reject = styled('cyan', `forge approvals reject ${id}`);
  if (whyNotApprove) return styled('yellow', whyNotApprove);
  if (kind === 'unknownOutcome') {
    return facts({
      'Call again': styled('cyan', approve),
      'Take as done': styled('cyan', `${approve} --done [--output JSON]`),
      'Fail the step': reject,
    });
  }
  return facts({
    Approve: styled('cyan', `${approve}${argsSchema ? ' [--set NAME=VALUE]' : ''}`),
    Reject: reject,
  });
}

/** What a decision did. */
export function decisionView({ kind, status, summary, quorum, votes, previews }: Approval): Text {
  if (status === 'pending') return `Your approval is recorded. It needs ${quorum - votes.length} more.`;
  if (kind !== 'unknownOutcome')
    return `${status === 'approved' ? 'Approved' : 'Rejected'}: ${oneLine(summary)}`;
  const tool = oneLine(previews[0]?.tool ?? 'The tool');
  if (status === 'takenAsDone') return `Taken as done: ${tool} is not called again.`;
  return status === 'approved'
    ? `Approved: ${tool} is called again.`
    : `Rejected: ${tool} is not called again, and the step fails.`;
}
