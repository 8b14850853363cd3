import { fillText, hasOwnSteps, type StepOf, withPageContext } from '@forge/domain';
import { converse } from '../completions/converse';
import { historyOf } from '../completions/history';
import { systemPromptOf } from '../completions/system-prompt';
import { openToolbox } from '../completions/toolbox';
import { StepFailure } from '../failures';
import type { StepHandler } from './handler';

/** For an agent that is run with no input, as on a schedule. */
const NO_INPUT = 'Carry out your instructions.';

export const promptStep: StepHandler<StepOf<'prompt'>, { prompt: string; tools: string[] }> = {
  prepare(step, scope, { run, definition, pinned }) {
    const filled = fillText(step.prompt, scope);
    const empty = filled.trim() === '';
    if (empty && hasOwnSteps(definition))
      throw new StepFailure('bad_value', 'Filled in, the prompt is empty.');
    const coAgents = pinned.coAgentsOf(definition, step).map((name) => `${name} (co-agent)`);
    return { prompt: withPageContext(empty ? NO_INPUT : filled, run.context), tools: [...pinned.toolsOf(definition, step), ...coAgents] };
  },

  perform: (work, step, { prompt }) =>
    converse(work, {
      key: 'turn',
      prompt,
      schema: step.schema,
      streams: true,
      system: () => systemPromptOf(work),
      toolbox: () => openToolbox(work),
      history: (toolbox) => historyOf(work, toolbox.specs.length > 0),
    }),
};
