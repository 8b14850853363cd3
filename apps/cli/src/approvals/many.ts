import { type ApprovalKind, type ApprovalStatus, LIMITS } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { operation } from '../api/operation';
import { badUsage, EXIT } from '../failure';
import { printResult } from '../output';
import { formatStatus } from '../terminal/format';
import { table } from '../terminal/table';
import { styled } from '../terminal/text';

type Decision = 'approve' | 'reject';

interface Decided {
  id: string;
  approval: { id: string; runId: string; kind: ApprovalKind; status: ApprovalStatus; summary: string } | null;
  error: { code: string; message: string } | null;
}

const DECIDE_MANY = operation<
  { results: Decided[] },
  { approvals: { id: string }[]; decision: Decision; comment?: string }
>(`
  mutation ($approvals: [ApprovalSeen!]!, $decision: Decision!, $comment: String) {
    results: decideApprovals(approvals: $approvals, decision: $decision, comment: $comment) {
      id approval { id runId kind status summary } error { code message }
    }
  }`);

/** Each is decided by itself. It names no revision, so the server approves none that someone has edited. */
export async function decideMany(
  command: Command,
  ids: string[],
  decision: Decision,
  comment: string | undefined,
): Promise<void> {
  const approvals = [...new Set(ids)].map((id) => ({ id }));
  if (approvals.length > LIMITS.pageSize) throw badUsage(`Decide at most ${LIMITS.pageSize} at a time.`);
  const { results } = await send(DECIDE_MANY, { approvals, decision, comment });
  printResult(
    command,
    results,
    table(results, {
      ID: ({ id }) => id,
      RESULT: ({ approval }) => {
        if (!approval) return styled('red', 'refused');
        return approval.status === 'pending' ? styled('yellow', 'voted') : formatStatus(approval.status);
      },
      DETAIL: ({ approval, error }) => error?.message ?? approval?.summary ?? '',
    }),
  );
  if (results.some(({ error }) => error)) process.exitCode = EXIT.refused;
}
