import {
  type EngineName,
  type FileValue,
  fillText,
  fillValue,
  hasOwnSteps,
  isCopilotRun,
  type JsonObject,
  listOfFiles,
  type Scope,
  speakingStepOf,
  type StepOf,
  usesOf,
  withPageContext,
} from '@forge/domain';
import { isWatched, type RunPlan } from '@forge/services/journal';
import { historyOf } from '../agents/history';
import { systemPromptOf } from '../agents/system-prompt';
import { openToolbox } from '../agents/toolbox';
import { withKnowledge } from '../built-in/knowledge';
import { converse } from '../completions/converse';
import { StepFailure } from '../failures';
import { performTurn } from '../runtimes/engine';
import { recordedTurn } from '../runtimes/recorded';
import type { Performed, StepHandler } from '../work/step-handler';
import type { Work } from '../work/work';

/** For an agent that is run with no input, as on a schedule. */
const NO_INPUT = 'Carry out your instructions.';

const ENGINES: Record<
  EngineName,
  (work: Work, prompt: string, schema: JsonObject | undefined, attachments: FileValue[]) => Promise<Performed>
> = {
  completions: async (work, prompt, schema, attachments) =>
    converse(work, {
      key: 'turn',
      prompt: await withKnowledge(work, prompt),
      attachments,
      schema,
      streams: true,
      system: () => systemPromptOf(work),
      toolbox: () => openToolbox(work),
      history: (toolbox) => historyOf(work, toolbox.specs.length > 0),
    }),
  runs: performTurn,
};

/** A message's files go wherever the message does, unless the step says which it takes. */
function attachmentsOf(step: StepOf<'prompt'>, scope: Scope, { whole, definition }: RunPlan): FileValue[] {
  if (step.attachments) return listOfFiles(fillValue(step.attachments, scope));
  const takesMessage = !hasOwnSteps(definition) || (isWatched(whole) && usesOf(step).input);
  return takesMessage ? (whole.files ?? []) : [];
}

export const promptStep: StepHandler<
  StepOf<'prompt'>,
  { prompt: string; tools: string[]; attachments?: FileValue[] }
> = {
  prepare(step, scope, plan) {
    const { run, definition, pinned } = plan;
    const attachments = attachmentsOf(step, scope, plan);
    const filled = fillText(step.prompt, scope);
    const empty = filled.trim() === '';
    if (empty && hasOwnSteps(definition) && attachments.length === 0)
      throw new StepFailure('bad_value', 'Filled in, the prompt is empty.');
    const coAgents = pinned.coAgentsOf(definition, step).map((name) => `${name} (co-agent)`);
    return {
      prompt: withPageContext(empty ? NO_INPUT : filled, run.context),
      tools: [...pinned.toolsOf(definition, step), ...coAgents],
      ...(attachments.length > 0 && { attachments }),
    };
  },

  onlyReadsAtFirst(step, { run, definition, pinned }) {
    const helpers = [
      ...pinned.toolsOf(definition, step),
      ...pinned.coAgentsOf(definition, step),
      ...pinned.knowledgeOf(definition, step),
    ];
    if (step.attachments ?? run.files) return false;
    return helpers.length === 0 && !isCopilotRun(run) && pinned.engineOf(definition, step) !== 'runs';
  },

  perform(work, step, input) {
    const { prompt, attachments = [] } = input;
    const { pinned, definition, run } = work.plan;
    const schema = step.id === speakingStepOf(definition) ? run.prelude?.schema : step.schema;
    const engine = pinned.engineOf(definition, step) ?? 'completions';
    // Only Forge's own loop has each of its calls answered from the record.
    if (work.plan.policy.follows && engine !== 'completions') return recordedTurn(work, input, schema);
    return ENGINES[engine](work, prompt, schema, attachments);
  },
};
