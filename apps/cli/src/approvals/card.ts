import {
  byPlaceholder,
  describeRequest,
  formatSize,
  type HttpRequest,
  type Json,
  type Preview,
  type SecretRef,
} from '@forge/domain';
import { diffView } from '../definitions/plan-view';
import { count, formatStatus, relativeTime } from '../terminal/format';
import { facts } from '../terminal/table';
import { indented, lines, oneLine, plain, safeJson, styled, type Text } from '../terminal/text';
import type { Approval } from './approval';
import { formView, neededOptions } from './form';
import { reviewView } from './review';

function requestParts({
  method,
  url,
  headers,
  auth,
  secretQuery = {},
  body,
  bodySecrets = {},
}: HttpRequest): Record<string, Json> {
  const listed = (values: Record<string, string | SecretRef>, sign: string): string =>
    Object.entries(values)
      .map(([name, value]) =>
        typeof value === 'string'
          ? `${name}${sign}${value}`
          : `${name}${sign}${value.prefix ?? ''}<the secret ${value.secret}>`,
      )
      .join('\n');
  const parts = {
    request: `${method} ${url}`,
    query: listed(secretQuery, '='),
    headers: listed(headers, ': '),
    credential: auth,
    body,
    'replaced in the body': listed(bodySecrets, ': '),
  };
  return Object.fromEntries(
    Object.entries(parts).filter((part): part is [string, string] => Boolean(part[1])),
  );
}

function partsOf(preview: Preview): Record<string, Json> {
  if ('mail' in preview) return preview.mail;
  if ('http' in preview) return requestParts(preview.http);
  if (!('sql' in preview)) return preview as Record<string, Json>;
  const { database, query, params } = preview.sql;
  return { database, query: query.trim(), ...(params.length > 0 && { values: byPlaceholder(params) }) };
}

/** A person approves what they see, so nothing is cut, and control characters are shown as escapes. */
export function previewView(preview: Preview): Text {
  return lines(
    Object.entries(partsOf(preview)).map(([name, value]) => [
      styled('dim', name),
      '\n',
      indented(typeof value === 'string' && plain(value) === value ? value : safeJson(value, 2)),
    ]),
  );
}

export function cardView(approval: Approval): Text {
  const { previews, itemCount, item, deadline, votes, quorum, revision, decidedBy, message } = approval;
  const { form, formValues, review, firstArgs } = approval;
  const isPending = approval.status === 'pending';
  const { decidedFor, reassigned, standingInFor } = approval;
  const names = votes.map(({ name, onBehalfOf }) => (onBehalfOf ? `${name} for ${onBehalfOf}` : name));
  const voters = votes.length > 0 ? ` (${names.join(', ')})` : '';
  return lines([
    facts({
      Approval: approval.id,
      Status: formatStatus(approval.status),
      Kind: approval.kind,
      From: `${approval.source}, step ${approval.stepId}${item === null ? '' : `, item ${item + 1}`}`,
      Run: `${approval.runId}, for ${approval.forVisitor ? 'a website visitor' : approval.requester.name}`,
      Asked: `${relativeTime(approval.createdAt)}, of ${approval.audience}`,
      Reassigned: reassigned && `by ${reassigned.by}${reassigned.comment ? `: ${reassigned.comment}` : ''}`,
      'You stand in for': standingInFor,
      Votes: quorum > 1 && `${votes.length} of ${quorum}${voters}`,
      Revision:
        revision > 0 &&
        styled('yellow', `${revision}: the ${form ? 'values' : 'arguments'} have been edited`),
      Deadline:
        isPending &&
        deadline &&
        `${relativeTime(deadline)}${approval.approveOnTimeout ? ', and then it is approved' : ''}`,
      'Decided by': decidedBy && `${decidedBy.name}${decidedFor ? ` for ${decidedFor.name}` : ''}`,
      Comment: approval.comment,
    }),
    message !== null && ['\n', indented(message)],
    review && ['\n', reviewView(review)],
    ...(isPending ? (approval.publishes ?? []) : []).map(({ diff }) => ['\n', diffView(diff)]),
    ...previews
      .filter((preview) => !review && Object.keys(preview).length > 0)
      .map((preview, index) => [
        '\n',
        itemCount === null ? '' : styled('bold', `Item ${index + 1} of ${itemCount}\n`),
        previewView(preview),
      ]),
    approval.files.length > 0 && [
      styled('dim', 'files'),
      '\n',
      indented(
        approval.files.map(({ name, size, path }) => `${name} (${formatSize(size)}) at ${path}`).join('\n'),
      ),
    ],
    firstArgs && [styled('dim', 'args as first asked'), '\n', indented(safeJson(firstArgs, 2))],
    itemCount !== null &&
      itemCount > previews.length &&
      `\nAnd ${count(itemCount - previews.length, 'more item')}.`,
    form && ['\n', formView(form, formValues ?? {})],
  ]);
}

/** The commands that answer it. */
export function choicesView(approval: Approval): Text {
  const { id, kind, revision, argsSchema, form, formValues, whyNotApprove } = approval;
  const approve = `forge approvals approve ${id}${revision > 0 ? ` --revision ${revision}` : ''}`;
  const reject = styled('cyan', `forge approvals reject ${id}`);
  if (whyNotApprove) return styled('yellow', whyNotApprove);
  if (kind === 'unknownOutcome') {
    return facts({
      'Call again': styled('cyan', approve),
      'Take as done': styled('cyan', `${approve} --done [--output JSON]`),
      'Fail the step': reject,
      'Others like it': styled('cyan', `forge approvals answer --like ${id}`),
    });
  }
  const needed = form ? neededOptions(form, formValues ?? {}) : [];
  const options = needed.length === 0 && (form ?? argsSchema) ? ['[--set NAME=VALUE]'] : needed;
  return facts({
    Approve: styled('cyan', [approve, ...options].join(' ')),
    Reject: reject,
  });
}

/** What a decision did. */
export function decisionView({ kind, status, summary, quorum, votes, previews }: Approval): Text {
  if (status === 'pending') return `Your approval is recorded. It needs ${quorum - votes.length} more.`;
  if (kind !== 'unknownOutcome')
    return `${status === 'approved' ? 'Approved' : 'Rejected'}: ${oneLine(summary)}`;
  const [preview = {}] = previews;
  const name = 'http' in preview ? describeRequest(preview.http) : 'tool' in preview && preview.tool;
  const tool = oneLine(name || 'The tool');
  if (status === 'takenAsDone') return `Taken as done: ${tool} is not called again.`;
  return status === 'approved'
    ? `Approved: ${tool} is called again.`
    : `Rejected: ${tool} is not called again, and the step fails.`;
}
