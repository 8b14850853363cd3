import { proposeChange } from './definition';
import { revokeEmbedTool } from './embed';
import { runEvaluation } from './evaluation';
import { generateGoldenSetTool } from './golden-set';
import { importPlugin } from './import';
import type { ProposingTool } from './proposal';
import { changeTrigger } from './trigger';
import { tryAgent } from './try';

/** None creates a webhook, a key or a connection, or trusts anything, and none ever may. */
export const PROPOSING_TOOLS: ReadonlyMap<string, ProposingTool> = new Map(
  Object.entries({
    propose_change: proposeChange,
    import_plugin: importPlugin,
    try_agent: tryAgent,
    change_trigger: changeTrigger,
    revoke_embed: revokeEmbedTool,
    run_evaluation: runEvaluation,
    generate_golden_set: generateGoldenSetTool,
  }),
);
