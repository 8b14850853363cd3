import type { Command } from 'commander';
import { send } from '../../api/client';
import { examples } from '../../input/options';
import { printResult } from '../../output';
import { oneRunOrAll, runInBulk, withBulkOptions } from '../../runs/bulk';
import { readRun } from '../../runs/run';
import { CancelRunDocument } from '../../runs/runs.generated';
import { cleanupHints } from '../../runs/view';
import { lines } from '../../terminal/text';

export function cancelCommand(runs: Command): void {
  const cancel = runs
    .command('cancel')
    .description('stop a run, or many, with the calls in flight and the runs under them')
    .argument('[id]', "the run's id")
    .option('--undo', 'also do the undo of each step that succeeded, latest first')
    .option('-y, --yes', 'with --all: go ahead even with no filter');
  withBulkOptions(cancel, 'cancel')
    .addHelpText(
      'after',
      examples(
        'forge runs cancel ID',
        'forge runs cancel ID --undo',
        'forge runs cancel --all --of refund --status queued',
      ),
    )
    .action(async (given: string | undefined, { undo }: { undo?: boolean }, command: Command) => {
      const id = oneRunOrAll(command, given, []);
      if (id === undefined) return runInBulk(command, 'cancel');
      await send(CancelRunDocument, { id, undo });
      const run = await readRun(id);
      printResult(command, run, lines([`Cancelled run ${run.id} of ${run.name}.`, ...cleanupHints(run)]));
    });
}
