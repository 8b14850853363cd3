import type { Command } from 'commander';
import { send } from '../api/client';
import { collect } from '../api/paging';
import { examples, historyLimit, historyLimitOption, wholeNumber } from '../input/options';
import { isoTime } from '../input/times';
import { note, printResult } from '../output';
import { printListing } from '../terminal/listing';
import { lines } from '../terminal/text';
import { addTriggerCommands } from '../triggers/trigger';
import { FiringsDocument, NextRunsDocument, RunScheduleDocument } from '../triggers/triggers.generated';

async function next(
  name: string,
  options: { from?: string; count: number },
  command: Command,
): Promise<void> {
  const { words, pauseReason, nextRuns } = (
    await send(NextRunsDocument, { name, from: options.from, count: options.count })
  ).trigger;
  note(
    pauseReason === null
      ? (words ?? '')
      : `${words}. It is paused, so these hold only once it is resumed. ${pauseReason}`,
  );
  printResult(command, nextRuns, lines(nextRuns));
}

async function history(name: string, _options: unknown, command: Command): Promise<void> {
  const listing = await collect(async (page) => (await send(FiringsDocument, { ...page, name })).firings, {
    limit: historyLimit(command),
  });
  printListing(command, listing, 'It has not fired yet.', {
    DUE: ({ dueAt }) => dueAt,
    FIRING: ({ status, manual }) => (manual ? 'run by hand' : status),
    'RUN OR REASON': ({ run, reason }) => (run ? `${run.id} ${run.status}` : (reason ?? '')),
  });
}

export function schedulesCommand(program: Command): void {
  const schedules = program
    .command('schedules')
    .summary('preview, pause and run schedules')
    .description('Manage schedules. `forge apply` creates and changes one, and `forge delete` deletes it.');
  addTriggerCommands(schedules, 'schedule');
  schedules
    .command('next')
    .description('print the times at which it will fire')
    .argument('<name>')
    .option('--from <time>', 'only times later than this (default: now)', isoTime)
    .option('--count <n>', 'how many', wholeNumber(1), 5)
    .addHelpText('after', examples('forge schedules next nightly --from 2027-03-13T00:00:00Z --count 3'))
    .action(next);
  schedules
    .command('run')
    .description('start its run now, as you')
    .argument('<name>')
    .action(async (name: string, _options: unknown, command: Command) => {
      const { run } = await send(RunScheduleDocument, { name });
      printResult(command, run, `Started. Follow it with: forge runs watch ${run.id}`);
    });
  schedules
    .command('history')
    .description('list its firings, the missed and skipped ones too')
    .argument('<name>')
    .addOption(historyLimitOption())
    .action(history);
}
