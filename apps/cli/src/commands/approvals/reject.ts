import type { Command } from 'commander';
import { decide } from '../../approvals/approval';
import { decisionView } from '../../approvals/card';
import { decideMany } from '../../approvals/many';
import { examples } from '../../input/options';
import { printResult } from '../../output';

export function rejectCommand(approvals: Command): void {
  approvals
    .command('reject')
    .description('reject a step or a tool call; where an outcome is unknown, fail the step')
    .argument('<id...>', "the approval's id, or several")
    .option('--reason <text>', 'why; a model whose tool call is rejected is told this')
    .addHelpText('after', examples('forge approvals reject ID --reason "Already refunded"'))
    .action(async (ids: [string, ...string[]], { reason }: { reason?: string }, command: Command) => {
      if (ids.length > 1) return decideMany(command, ids, 'reject', reason);
      const [id] = ids;
      const approval = await decide({ id, decision: 'reject', comment: reason });
      printResult(command, approval, decisionView(approval));
    });
}
