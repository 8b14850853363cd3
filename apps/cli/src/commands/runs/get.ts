import type { Command } from 'commander';
import { examples } from '../../input/options';
import { printResult } from '../../output';
import { readRun } from '../../runs/run';
import { runView } from '../../runs/view';

export function getCommand(runs: Command): void {
  runs
    .command('get')
    .description('show a run: its steps, its output and what it waits for')
    .argument('<id>', "the run's id")
    .addHelpText('after', examples('forge runs get ID', 'forge runs get ID --json | jq .output'))
    .action(async (id: string, _options: unknown, command: Command) => {
      const run = await readRun(id);
      printResult(command, run, runView(run));
    });
}
