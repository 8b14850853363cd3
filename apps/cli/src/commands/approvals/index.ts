import type { Command } from 'commander';
import { answerCommand } from './answer';
import { approveCommand } from './approve';
import { getCommand } from './get';
import { listCommand } from './list';
import { reassignCommand } from './reassign';
import { rejectCommand } from './reject';

export function approvalsCommand(program: Command): void {
  const approvals = program
    .command('approvals')
    .summary('approve and reject')
    .description('See and answer the questions that runs ask.');
  listCommand(approvals);
  getCommand(approvals);
  approveCommand(approvals);
  rejectCommand(approvals);
  answerCommand(approvals);
  reassignCommand(approvals);
}
