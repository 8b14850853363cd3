import type { Command } from 'commander';
import { send } from '../../api/client';
import { collect } from '../../api/paging';
import { ApprovalsDocument, type ApprovalSummaryFragment } from '../../approvals/approvals.generated';
import { examples, limitOption } from '../../input/options';
import { formatStatus, relativeTime } from '../../terminal/format';
import { printListing } from '../../terminal/listing';

interface Filter {
  run?: string;
  mine?: boolean;
  closed?: boolean;
}

export function listCommand(approvals: Command): void {
  approvals
    .command('list')
    .description('list the pending approvals, newest first')
    .option('--mine', 'only those that are addressed to you')
    .option('--run <id>', "only this run's, and those of the runs under it")
    .option('--closed', 'those that are no longer pending')
    .addOption(limitOption())
    .addHelpText('after', examples('forge approvals list --mine', 'forge approvals list --closed --limit 20'))
    .action(async ({ run, mine, closed = false, limit }: Filter & { limit?: number }, command: Command) => {
      const listing = await collect(
        async (page) => (await send(ApprovalsDocument, { run, mine, closed, ...page })).approvals,
        {
          limit,
        },
      );
      printListing(
        command,
        listing,
        closed ? 'No approvals were found.' : 'Nothing is waiting for a decision.',
        {
          ID: (row) => row.id,
          KIND: (row) => row.kind,
          ...(closed && { STATUS: (row: ApprovalSummaryFragment) => formatStatus(row.status) }),
          FROM: (row) => row.source,
          ASKED: (row) => relativeTime(row.createdAt),
          SUMMARY: (row) => row.summary,
        },
      );
    });
}
