import { departureHandlers, roleChangeHandlers } from '../access/handlers';
import { apiDefinitions } from '../apis/apply';
import { approvedHandlers } from '../approvals/handlers';
import { handOverOrphans } from '../approvals/orphans';
import { budgetDefinitions } from '../budgets/apply';
import { readImport } from '../connections/imports';
import { serverDefinitions } from '../connections/servers';
import { wakeAwaitingReply } from '../copilot-agent/awaited';
import { stopAwaitedWork, stopCopilotRuns } from '../copilot/stop';
import { credentialDefinitions } from '../credentials/apply';
import { narrowedAudiences } from '../definitions/audiences';
import { configDefinitions } from '../definitions/configs';
import { flawedSteps } from '../definitions/flaws';
import { groupDefinitions } from '../definitions/groups';
import { definitionHandlers, importReader } from '../definitions/handlers';
import { starterDefinitions } from '../definitions/starters';
import { requireSecretUnused } from '../definitions/usage';
import { embedDefinitions } from '../embeds/apply';
import { evaluationFiles } from '../evaluations/files';
import { wakeEvaluation } from '../evaluations/run-end';
import { followPassages } from '../golden/follow-passages';
import { postSummary } from '../issues/summary';
import { approvalHandlers, runEndHandlers } from '../journal/handlers';
import { collectionDefinitions } from '../knowledge/apply';
import { passageHandlers } from '../knowledge/handlers';
import { modelDefinitions } from '../models/in-use';
import { announceApproval, announceEnd, closeNotices, restateApproval } from '../notices/raise';
import { messageSenders } from '../platform/outbox';
import { publishApproved, publishRequests } from '../publish-requests/settle';
import { wakeReplay } from '../replays/run-end';
import { settleBranches } from '../runs/branches';
import { cancellationHandlers } from '../runs/cancel';
import { cleanUp } from '../runs/cleanup';
import { cappedRunnables } from '../runs/planned-caps';
import { secretGuard, secretWriteGuards } from '../secrets/manage';
import { guardSlackSecrets, slackAppDefinitions } from '../slack/in-person';
import { outdateCards } from '../slack/posted';
import { triggerDefinitions } from '../triggers/apply';
import { accountDefinitions } from '../triggers/run-as';
import { wakeQueuedFiring } from '../triggers/schedules/run-end';
import { MESSAGE_SENDERS } from './messages';

/** Every place where a feature acts on what the base or the kernel does. They run in the order given. */
export function registerHandlers(): void {
  messageSenders.register(MESSAGE_SENDERS);
  departureHandlers.register([stopCopilotRuns, handOverOrphans]);
  roleChangeHandlers.register([handOverOrphans]);
  secretGuard.register(requireSecretUnused);
  secretWriteGuards.register([guardSlackSecrets]);
  importReader.register(readImport);
  definitionHandlers.register([
    flawedSteps,
    configDefinitions,
    narrowedAudiences,
    groupDefinitions,
    slackAppDefinitions,
    starterDefinitions,
    cappedRunnables,
    budgetDefinitions,
    embedDefinitions,
    triggerDefinitions,
    accountDefinitions,
    modelDefinitions,
    collectionDefinitions,
    apiDefinitions,
    credentialDefinitions,
    serverDefinitions,
    evaluationFiles,
    publishRequests,
  ]);
  passageHandlers.register([followPassages]);
  approvalHandlers.register([
    { onAsked: announceApproval, onEdited: restateApproval, onChanged: outdateCards, onClosed: closeNotices },
  ]);
  approvedHandlers.register([publishApproved]);
  cancellationHandlers.register([stopAwaitedWork]);
  runEndHandlers.register([
    settleBranches,
    cleanUp,
    wakeEvaluation,
    wakeReplay,
    wakeAwaitingReply,
    announceEnd,
    wakeQueuedFiring,
    postSummary,
  ]);
}
