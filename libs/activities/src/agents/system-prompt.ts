import { fillInstructions, hasOwnSteps, isCopilotRun, toText, usesOf } from '@forge/domain';
import { HOW_TO_CITE } from '../built-in/knowledge';
import { describeSkills } from '../built-in/skills';
import { modelOf } from '../completions/models';
import { BEFORE_NOTES } from '../work/recalled';
import { memoryOf } from '../work/scope';
import type { Work } from '../work/work';
import { skillsForRuntime } from './runtime-skills';

/** The agent's instructions, AGENTS.md and skills, then whatever of the run its prompt does not place itself. */
export async function systemPromptOf(work: Work): Promise<string> {
  const { whole: run, definition, pinned } = work.plan;
  const agent = pinned.agentOf(definition, work.step)?.document;
  const multiStep = hasOwnSteps(definition);
  const memory = multiStep && !usesOf(work.step).memory ? await memoryOf(work) : '';
  const vars = multiStep || Object.keys(run.vars).length === 0 ? '' : toText(run.vars);

  const parts = [
    agent && fillInstructions(agent, agent.name === definition.name ? run.vars : {}, pinned.configOf(agent)),
    agent?.agentsMd,
    isCopilotRun(run) && `The user's role is ${run.actorRole}. It is ${run.createdAt.toISOString()}.`,
    run.notices && `The user has been told: ${run.notices.join(' ')}`,
    pinned.engineOf(definition, work.step) === 'runs'
      ? skillsForRuntime(work).text
      : describeSkills(work, modelOf(work).spec.toolCalling),
    pinned.knowledgeOf(definition, work.step).length > 0 && HOW_TO_CITE,
    run.prelude?.system && `The caller adds, as far as it agrees with the above:\n${run.prelude.system}`,
    vars && `The variables of this run: ${vars}`,
    memory && BEFORE_NOTES + memory,
  ];
  return parts.filter(Boolean).join('\n\n');
}
