import type { Command } from 'commander';
import { send } from '../../api/client';
import { operation } from '../../api/operation';
import { collect, type Page, PAGE_INFO, type PageArgs } from '../../api/paging';
import { type ApprovalSummary, SUMMARY_FIELDS } from '../../approvals/approval';
import { examples, limitOption } from '../../input/options';
import { formatStatus, relativeTime } from '../../terminal/format';
import { printListing } from '../../terminal/listing';

interface Filter {
  run?: string;
  mine?: boolean;
  closed?: boolean;
}

const LIST = operation<{ approvals: Page<ApprovalSummary> }, Filter & PageArgs>(`
  query ($run: ID, $mine: Boolean, $closed: Boolean, $first: Int, $after: String) {
    approvals(runId: $run, mine: $mine, closed: $closed, first: $first, after: $after) {
      nodes { ${SUMMARY_FIELDS} } ${PAGE_INFO}
    }
  }`);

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
        async (page) => (await send(LIST, { run, mine, closed, ...page })).approvals,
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
          ...(closed && { STATUS: (row: ApprovalSummary) => formatStatus(row.status) }),
          FROM: (row) => row.source,
          ASKED: (row) => relativeTime(row.createdAt),
          SUMMARY: (row) => row.summary,
        },
      );
    });
}
