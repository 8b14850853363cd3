import { formatCost, isNarrowed, type RunFilter, usesIndex } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../../api/client';
import { collect } from '../../api/paging';
import { examples, historyLimit, historyLimitOption } from '../../input/options';
import { printJson, wantsJson } from '../../output';
import { filterOf, type FilterOptions, withFilterOptions } from '../../runs/filter-options';
import { warnIfIndexing } from '../../runs/indexing';
import { completeRun, type Run } from '../../runs/run';
import { RunHeadsDocument, WholeRunsDocument } from '../../runs/runs.generated';
import { formatRunStatus, labelsOf } from '../../runs/view';
import { relativeTime, timeTaken } from '../../terminal/format';
import { printListing } from '../../terminal/listing';

/** Runs times their visits must stay within the API's limit on the cost of a query. */
const WHOLE_RUNS_PER_PAGE = 40;

async function readWhole(filter: RunFilter, limit: number): Promise<Run[]> {
  const { items } = await collect(async (page) => (await send(WholeRunsDocument, { filter, ...page })).runs, {
    limit,
    pageSize: WHOLE_RUNS_PER_PAGE,
  });
  const runs: Run[] = [];
  for (const node of items) runs.push(await completeRun(node));
  return runs;
}

export function listCommand(runs: Command): void {
  withFilterOptions(runs.command('list'))
    .description('find runs, newest first')
    .addOption(historyLimitOption())
    .addHelpText(
      'after',
      examples(
        'forge runs list --status waiting',
        'forge runs list --label order=1001',
        'forge runs list --search ORD-1001 --since 7d',
        'forge runs list --of refund --limit 5 --json',
      ),
    )
    .action(async (options: FilterOptions, command: Command) => {
      const filter = filterOf(options);
      const limit = historyLimit(command);
      if (usesIndex(filter)) await warnIfIndexing();
      if (wantsJson(command)) return printJson(await readWhole(filter, limit));
      const heads = await collect(async (page) => (await send(RunHeadsDocument, { filter, ...page })).runs, {
        limit,
      });
      const whenEmpty = isNarrowed(filter)
        ? 'No runs were found: none matches these filters.'
        : 'No runs were found. Start one with `forge run NAME`.';
      const hasLabels = heads.items.some((run) => labelsOf(run) !== '');
      printListing(command, heads, whenEmpty, {
        ID: (run) => run.id,
        NAME: (run) => run.name,
        STATUS: (run) => formatRunStatus(run),
        CREATED: (run) => relativeTime(run.createdAt),
        TOOK: timeTaken,
        COST: (run) => formatCost(run.costUsd),
        ...(hasLabels && { LABELS: labelsOf }),
        NOTE: (run) => run.waitingFor[0]?.message ?? (run.retriedBy ? `Retried by ${run.retriedBy}` : ''),
      });
    });
}
