import { formatCost, RUN_STATUSES, type RunStatus } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../../api/client';
import { collect } from '../../api/paging';
import { examples, historyLimit, historyLimitOption, oneOf, repeated } from '../../input/options';
import { printJson, wantsJson } from '../../output';
import { completeRun, type Run } from '../../runs/run';
import { RunHeadsDocument, WholeRunsDocument } from '../../runs/runs.generated';
import { formatStatus, relativeTime, timeTaken } from '../../terminal/format';
import { printListing } from '../../terminal/listing';

interface Filter {
  of?: string;
  status?: RunStatus[];
  conversation?: string;
}

/** Runs times their visits must stay within the API's limit on the cost of a query. */
const WHOLE_RUNS_PER_PAGE = 40;

async function readWhole(filter: Filter, limit: number): Promise<Run[]> {
  const { items } = await collect(
    async (page) => (await send(WholeRunsDocument, { ...filter, ...page })).runs,
    {
      limit,
      pageSize: WHOLE_RUNS_PER_PAGE,
    },
  );
  const runs: Run[] = [];
  for (const node of items) runs.push(await completeRun(node));
  return runs;
}

export function listCommand(runs: Command): void {
  runs
    .command('list')
    .description('list runs, newest first')
    .option('--of <name>', 'only those of this agent or workflow, also where another run started them')
    .option('--status <status>', `${RUN_STATUSES.join(', ')} (repeatable)`, repeated(oneOf(RUN_STATUSES)))
    .option('--conversation <id>', 'only the replies in this conversation')
    .addOption(historyLimitOption())
    .addHelpText(
      'after',
      examples('forge runs list --status waiting', 'forge runs list --of refund --limit 5 --json'),
    )
    .action(async ({ of, status, conversation }: Filter, command: Command) => {
      const filter = { of, status, conversation };
      const limit = historyLimit(command);
      if (wantsJson(command)) return printJson(await readWhole(filter, limit));
      const heads = await collect(
        async (page) => (await send(RunHeadsDocument, { ...filter, ...page })).runs,
        {
          limit,
        },
      );
      printListing(command, heads, 'No runs were found. Start one with `forge run NAME`.', {
        ID: (run) => run.id,
        NAME: (run) => run.name,
        STATUS: (run) => formatStatus(run.status),
        CREATED: (run) => relativeTime(run.createdAt),
        TOOK: timeTaken,
        COST: (run) => formatCost(run.costUsd),
        NOTE: (run) => run.waitingFor[0]?.message ?? '',
      });
    });
}
