import type { Command } from 'commander';
import { runUpkeep } from '../launcher/bundles';
import { printResult } from '../output';

export function resetPasswordCommand(program: Command): void {
  program
    .command('reset-password')
    .description('give someone a new password, straight in the database')
    .argument('[email]', 'whose (default: the operator)')
    .action(async (email: string | undefined, _options: unknown, command: Command) => {
      const reset = await runUpkeep<{ email: string; password: string }>(
        'resetPassword',
        ...(email ? [email] : []),
      );
      printResult(
        command,
        reset,
        `Sign in as ${reset.email} with this password, and then change it:\n  ${reset.password}`,
      );
    });
}
