import type { Command } from 'commander';
import { send } from '../../api/client';
import { examples } from '../../input/options';
import { printResult } from '../../output';
import { readRun } from '../../runs/run';
import { CancelRunDocument } from '../../runs/runs.generated';
import { cleanupHints } from '../../runs/view';
import { lines } from '../../terminal/text';

export function cancelCommand(runs: Command): void {
  runs
    .command('cancel')
    .description('stop a run, with its call in flight and the runs under it')
    .argument('<id>', "the run's id")
    .option('--undo', 'also do the undo of each step that succeeded, latest first')
    .addHelpText('after', examples('forge runs cancel ID', 'forge runs cancel ID --undo'))
    .action(async (id: string, { undo }: { undo?: boolean }, command: Command) => {
      await send(CancelRunDocument, { id, undo });
      const run = await readRun(id);
      printResult(command, run, lines([`Cancelled run ${run.id} of ${run.name}.`, ...cleanupHints(run)]));
    });
}
