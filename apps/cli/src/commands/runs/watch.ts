import type { Command } from 'commander';
import { send } from '../../api/client';
import { examples } from '../../input/options';
import { watchRun } from '../../runs/report';
import { RunHeadDocument } from '../../runs/runs.generated';

export function watchCommand(runs: Command): void {
  runs
    .command('watch')
    .description('follow a run to its end, and print its output')
    .argument('<id>', "the run's id")
    .option('--wait', 'exit 1 unless the run succeeds, as `forge run --wait` does')
    .addHelpText('after', examples('forge runs watch ID', 'forge runs watch ID --wait && ./next-job'))
    .action(async (id: string, _options: unknown, command: Command) => {
      await watchRun(command, (await send(RunHeadDocument, { id })).run);
    });
}
