import type { Command } from 'commander';
import { send } from '../../api/client';
import { examples } from '../../input/options';
import { printResult } from '../../output';
import { readRun } from '../../runs/run';
import { CancelRunDocument } from '../../runs/runs.generated';

export function cancelCommand(runs: Command): void {
  runs
    .command('cancel')
    .description('stop a run, with its call in flight and the runs under it')
    .argument('<id>', "the run's id")
    .addHelpText('after', examples('forge runs cancel ID'))
    .action(async (id: string, _options: unknown, command: Command) => {
      await send(CancelRunDocument, { id });
      const run = await readRun(id);
      printResult(command, run, `Cancelled run ${run.id} of ${run.name}.`);
    });
}
