import { pathOfRuns, usesIndex } from '@forge/domain';
import type { Command } from 'commander';
import { download } from '../../api/client';
import { examples } from '../../input/options';
import { printResult, wantsJson } from '../../output';
import { filterOf, type FilterOptions, withFilterOptions } from '../../runs/filter-options';
import { warnIfIndexing } from '../../runs/indexing';

export function exportCommand(runs: Command): void {
  withFilterOptions(runs.command('export'))
    .description('print the runs that match as CSV')
    .addHelpText(
      'after',
      examples('forge runs export --of refund --since 2027-01-01 --until 2027-01-31 > january.csv'),
    )
    .action(async (options: FilterOptions, command: Command) => {
      const filter = filterOf(options);
      // Printed only once it is whole, so that a broken connection leaves no file that looks complete.
      const content = await download(pathOfRuns(filter, '/exports/runs.csv'));
      if (usesIndex(filter)) await warnIfIndexing();
      if (!wantsJson(command) && !process.stdout.isTTY) return void process.stdout.write(content);
      const csv = content.toString();
      printResult(command, { csv }, csv.replaceAll('\r\n', '\n'));
    });
}
