import {
  type EngineName,
  fillText,
  hasOwnSteps,
  isCopilotRun,
  type JsonObject,
  speakingStepOf,
  type StepOf,
  withPageContext,
} from '@forge/domain';
import { historyOf } from '../agents/history';
import { systemPromptOf } from '../agents/system-prompt';
import { openToolbox } from '../agents/toolbox';
import { withKnowledge } from '../built-in/knowledge';
import { converse } from '../completions/converse';
import { StepFailure } from '../failures';
import { performTurn } from '../runtimes/engine';
import type { Performed, StepHandler } from '../work/step-handler';
import type { Work } from '../work/work';

/** For an agent that is run with no input, as on a schedule. */
const NO_INPUT = 'Carry out your instructions.';

const ENGINES: Record<
  EngineName,
  (work: Work, prompt: string, schema: JsonObject | undefined) => Promise<Performed>
> = {
  completions: async (work, prompt, schema) =>
    converse(work, {
      key: 'turn',
      prompt: await withKnowledge(work, prompt),
      schema,
      streams: true,
      system: () => systemPromptOf(work),
      toolbox: () => openToolbox(work),
      history: (toolbox) => historyOf(work, toolbox.specs.length > 0),
    }),
  runs: performTurn,
};

export const promptStep: StepHandler<StepOf<'prompt'>, { prompt: string; tools: string[] }> = {
  prepare(step, scope, { run, definition, pinned }) {
    const filled = fillText(step.prompt, scope);
    const empty = filled.trim() === '';
    if (empty && hasOwnSteps(definition))
      throw new StepFailure('bad_value', 'Filled in, the prompt is empty.');
    const coAgents = pinned.coAgentsOf(definition, step).map((name) => `${name} (co-agent)`);
    return {
      prompt: withPageContext(empty ? NO_INPUT : filled, run.context),
      tools: [...pinned.toolsOf(definition, step), ...coAgents],
    };
  },

  onlyReadsAtFirst(step, { run, definition, pinned }) {
    const helpers = [
      ...pinned.toolsOf(definition, step),
      ...pinned.coAgentsOf(definition, step),
      ...pinned.knowledgeOf(definition, step),
    ];
    return helpers.length === 0 && !isCopilotRun(run) && pinned.engineOf(definition, step) !== 'runs';
  },

  perform(work, step, { prompt }) {
    const { pinned, definition, run } = work.plan;
    const schema = step.id === speakingStepOf(definition) ? run.prelude?.schema : step.schema;
    return ENGINES[pinned.engineOf(definition, step) ?? 'completions'](work, prompt, schema);
  },
};
