import type { Command } from 'commander';
import { signInLinkCommand, unlinkAccountCommand } from './accounts';
import { apiCommand } from './api';
import { applyCommand } from './apply';
import { approvalsCommand } from './approvals';
import { auditCommand } from './audit';
import { backupCommand, restoreCommand } from './backup';
import { budgetsCommand } from './budgets';
import { chatCommand } from './chat';
import { configCommand } from './config';
import { credentialsCommand } from './credentials';
import { deleteCommand } from './delete';
import { diffCommand } from './diff';
import { doctorCommand } from './doctor';
import { draftsCommand } from './drafts';
import { embedsCommand } from './embeds';
import { evalCommand } from './eval';
import { evalsCommand } from './evals';
import { exportCommand } from './export';
import { goldenCommand } from './golden';
import { importCommand } from './import';
import { invitationsCommand } from './invitations';
import { issuesCommand } from './issues';
import { keysCommand } from './keys';
import { knowledgeCommand } from './knowledge';
import { listCommand } from './list';
import { mailCommand } from './mail';
import { mailboxesCommand } from './mailboxes';
import { mcpServersCommand } from './mcp-servers';
import { memoryCommand } from './memory';
import { migrateCommand } from './migrate';
import { modelsCommand } from './models';
import { publishCommand } from './publish';
import { replayCommand, replaysCommand } from './replay';
import { resetPasswordCommand } from './reset-password';
import { rollbackCommand } from './rollback';
import { rotateKeyCommand } from './rotate-key';
import { runCommand } from './run';
import { runsCommand } from './runs';
import { schedulesCommand } from './schedules';
import { secretsCommand } from './secrets';
import { startCommand } from './start';
import { awayCommand } from './team/away';
import { groupsCommand } from './team/groups';
import { membersCommand } from './team/members';
import { serviceAccountsCommand } from './team/service-accounts';
import { trustCommand } from './trust';
import { validateCommand } from './validate';
import { webhooksCommand } from './webhooks';
import { workerCommand } from './worker';

/** As `forge --help` lists them. */
export const COMMANDS: Record<string, ((program: Command) => void)[]> = {
  'Running Forge:': [
    startCommand,
    apiCommand,
    workerCommand,
    migrateCommand,
    doctorCommand,
    backupCommand,
    restoreCommand,
    rotateKeyCommand,
    resetPasswordCommand,
    signInLinkCommand,
    unlinkAccountCommand,
  ],
  'Definitions:': [
    validateCommand,
    diffCommand,
    applyCommand,
    draftsCommand,
    publishCommand,
    rollbackCommand,
    listCommand,
    trustCommand,
    exportCommand,
    importCommand,
    deleteCommand,
  ],
  'Runs:': [
    runCommand,
    chatCommand,
    runsCommand,
    approvalsCommand,
    awayCommand,
    issuesCommand,
    memoryCommand,
  ],
  'Triggers:': [schedulesCommand, webhooksCommand, mailboxesCommand, embedsCommand],
  'Knowledge and evaluations:': [
    knowledgeCommand,
    goldenCommand,
    evalCommand,
    evalsCommand,
    replayCommand,
    replaysCommand,
  ],
  'Administration:': [
    modelsCommand,
    mcpServersCommand,
    credentialsCommand,
    secretsCommand,
    mailCommand,
    membersCommand,
    groupsCommand,
    configCommand,
    budgetsCommand,
    invitationsCommand,
    serviceAccountsCommand,
    keysCommand,
    auditCommand,
  ],
};
