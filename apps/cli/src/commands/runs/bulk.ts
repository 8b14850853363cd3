import type { Command } from 'commander';
import { send } from '../../api/client';
import { collect } from '../../api/paging';
import { examples, historyLimit, historyLimitOption } from '../../input/options';
import { printResult } from '../../output';
import { readBulkRuns } from '../../runs/bulk';
import { bulkView, progressOf } from '../../runs/bulk-view';
import { BulkOperationDocument, BulkOperationsDocument, StopBulkDocument } from '../../runs/bulk.generated';
import { relativeTime } from '../../terminal/format';
import { printListing } from '../../terminal/listing';
import { lines } from '../../terminal/text';

export function bulkCommand(runs: Command): void {
  const bulk = runs.command('bulk').description('see and stop what `retry --all` and `cancel --all` started');

  bulk
    .command('list')
    .description('list the bulk retries and cancellations, newest first')
    .addOption(historyLimitOption())
    .addHelpText('after', examples('forge runs bulk list'))
    .action(async (_options: object, command: Command) => {
      const listing = await collect(
        async (page) => (await send(BulkOperationsDocument, page)).bulkOperations,
        {
          limit: historyLimit(command),
        },
      );
      printListing(command, listing, 'None has been started. Try `forge runs retry --all --dry-run`.', {
        ID: (row) => row.id,
        ACTION: (row) => row.action,
        STATUS: (row) => row.status,
        BY: (row) => row.actor.name,
        STARTED: (row) => relativeTime(row.startedAt ?? ''),
        RUNS: progressOf,
      });
    });

  bulk
    .command('get')
    .description('show how far one has got, and the runs that it left out')
    .argument('<id>', "the operation's id")
    .addHelpText('after', examples('forge runs bulk get ID --json'))
    .action(async (id: string, _options: object, command: Command) => {
      const { operation } = await send(BulkOperationDocument, { id });
      const listed = await readBulkRuns(id);
      const heading = `Bulk ${operation.action} by ${operation.actor.name}: ${operation.status}`;
      printResult(
        command,
        { ...operation, runs: listed },
        lines([heading, operation.url, bulkView(operation, listed)]),
      );
    });

  bulk
    .command('stop')
    .description('touch no more runs; the retries that it has started go on')
    .argument('<id>', "the operation's id")
    .addHelpText('after', examples('forge runs bulk stop ID'))
    .action(async (id: string, _options: object, command: Command) => {
      const { operation } = await send(StopBulkDocument, { id });
      printResult(
        command,
        operation,
        lines([bulkView(operation, []), !operation.whyStopped && 'It had finished.']),
      );
    });
}
