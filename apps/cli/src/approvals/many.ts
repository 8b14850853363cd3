import { LIMITS } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { badUsage, EXIT } from '../failure';
import { printResult } from '../output';
import { formatStatus } from '../terminal/format';
import { table } from '../terminal/table';
import { styled } from '../terminal/text';
import { DecideManyDocument, type DecideManyMutation } from './approvals.generated';

type Decision = 'approve' | 'reject';

/** Each is decided by itself. It names no revision, so the server approves none that someone has edited. */
export async function decideMany(
  command: Command,
  ids: string[],
  decision: Decision,
  comment: string | undefined,
): Promise<void> {
  const approvals = [...new Set(ids)].map((id) => ({ id }));
  if (approvals.length > LIMITS.pageSize) throw badUsage(`Decide at most ${LIMITS.pageSize} at a time.`);
  const { results } = await send(DecideManyDocument, { approvals, decision, comment });
  printDecisions(command, results);
}

export function printDecisions(command: Command, results: DecideManyMutation['results']): void {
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
