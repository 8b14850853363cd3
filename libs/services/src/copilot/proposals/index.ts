import { proposeChange } from './definition';
import { revokeEmbedTool } from './embed';
import { runEvaluation } from './evaluation';
import { generateGoldenSetTool } from './golden-set';
import { importPlugin } from './import';
import type { ProposingTool } from './proposal';
import { publishDraft, rollBackTool } from './publish';
import { answerUnknownOutcomesTool, retryRunTool, startBulkTool } from './recovery';
import { replayRuns } from './replay';
import { changeTrigger } from './trigger';
import { tryAgent } from './try';

/** None creates a webhook, a key or a connection, or trusts anything that no admin has, and none ever may. */
export const PROPOSING_TOOLS: ReadonlyMap<string, ProposingTool> = new Map(
  Object.entries({
    propose_change: proposeChange,
    publish_draft: publishDraft,
    roll_back: rollBackTool,
    import_plugin: importPlugin,
    try_agent: tryAgent,
    retry_run: retryRunTool,
    start_bulk_operation: startBulkTool,
    answer_unknown_outcomes: answerUnknownOutcomesTool,
    change_trigger: changeTrigger,
    revoke_embed: revokeEmbedTool,
    run_evaluation: runEvaluation,
    replay_runs: replayRuns,
    generate_golden_set: generateGoldenSetTool,
  }),
);
