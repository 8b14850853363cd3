import type { Command } from 'commander';
import { send } from '../api/client';
import { collect } from '../api/paging';
import { examples, historyLimit, historyLimitOption } from '../input/options';
import { isoTimeOrAge } from '../input/times';
import { relativeTime } from '../terminal/format';
import { printListing } from '../terminal/listing';
import { safeJson } from '../terminal/text';
import { AuditLogDocument } from './audit.generated';

interface Filter {
  action?: string;
  search?: string;
  since?: string;
  until?: string;
}

export function auditCommand(program: Command): void {
  program
    .command('audit')
    .summary('read the audit log')
    .description('Read who did what in the workspace. For admins.')
    .command('list')
    .description('list the audit log, newest first')
    .option('--action <action>', 'an action such as secret.deleted, or the part before its dot')
    .option('--search <text>', "part of the actor's or the subject's name")
    .option('--since <time>', 'an ISO time, or an age such as 2h or 7d', isoTimeOrAge)
    .option('--until <time>', 'likewise', isoTimeOrAge)
    .addOption(historyLimitOption())
    .addHelpText(
      'after',
      examples('forge audit list --action approval --since 7d', 'forge audit list --json > audit.json'),
    )
    .action(async ({ action, search, since, until }: Filter, command: Command) => {
      const listing = await collect(
        async (page) => (await send(AuditLogDocument, { action, search, since, until, ...page })).auditLog,
        { limit: historyLimit(command) },
      );
      printListing(command, listing, 'No entries were found.', {
        WHEN: (entry) => relativeTime(entry.createdAt),
        WHO: (entry) => entry.actorName,
        ACTION: (entry) => entry.action,
        SUBJECT: (entry) => entry.subjectName,
        DETAILS: (entry) => (entry.details === null ? '' : safeJson(entry.details)),
      });
    });
}
