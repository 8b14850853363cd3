import type { Command } from 'commander';
import { examples } from '../../input/options';
import { printJson, printText, wantsJson } from '../../output';
import { listFiles } from '../../runs/files';
import { readRun } from '../../runs/run';
import { runView } from '../../runs/view';

export function getCommand(runs: Command): void {
  runs
    .command('get')
    .description('show a run: its steps, its files, its output and what it waits for')
    .argument('<id>', "the run's id")
    .addHelpText('after', examples('forge runs get ID', 'forge runs get ID --json | jq .output'))
    .action(async (id: string, _options: unknown, command: Command) => {
      const run = await readRun(id);
      if (wantsJson(command)) printJson(run);
      else printText(runView(run, await listFiles(id)));
    });
}
