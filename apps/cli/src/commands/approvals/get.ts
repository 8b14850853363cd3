import type { Command } from 'commander';
import { readApproval } from '../../approvals/approval';
import { cardView, choicesView } from '../../approvals/card';
import { examples } from '../../input/options';
import { printResult } from '../../output';
import { lines } from '../../terminal/text';

export function getCommand(approvals: Command): void {
  approvals
    .command('get')
    .description('show exactly what an approval would let happen')
    .argument('<id>', "the approval's id")
    .addHelpText('after', examples('forge approvals get ID'))
    .action(async (id: string, _options: unknown, command: Command) => {
      const approval = await readApproval(id);
      const choices = approval.status === 'pending' && ['\n', choicesView(approval)];
      printResult(command, approval, lines([cardView(approval), choices]));
    });
}
