import { didYouMean, firstLine, type SkillDefinition } from '@forge/domain';
import { z } from 'zod';
import type { Work } from '../work/work';
import { defineTool, ToolError } from './tool';

function skillsOf({ plan, step }: Work): Record<'loaded' | 'offered', SkillDefinition[]> {
  const { loaded, offered } = plan.pinned.skillsOf(plan.definition, step);
  return { loaded: loaded.map(({ document }) => document), offered: offered.map(({ document }) => document) };
}

export function hasSkillsToLoad(work: Work): boolean {
  const { loaded, offered } = skillsOf(work);
  return offered.length > 0 || loaded.some(({ files = {} }) => Object.keys(files).length > 0);
}

function bodyOf({ name, body, files = {} }: SkillDefinition, canLoad: boolean): string {
  const paths = canLoad ? Object.keys(files) : [];
  const list =
    paths.length > 0 ? `\n\nIts files, which you can load and read but never run: ${paths.join(', ')}` : '';
  return `<skill name="${name}">\n${body.trim()}${list}\n</skill>`;
}

/** For the system prompt. A model that cannot call tools could load nothing, so it gets every body at once. */
export function describeSkills(work: Work, canLoad: boolean): string {
  const { loaded, offered } = skillsOf(work);
  const bodies = (canLoad ? loaded : [...loaded, ...offered]).map((skill) => bodyOf(skill, canLoad));
  const listed = canLoad ? offered.map(({ name, description }) => `- ${name}: ${description}`) : [];
  return [
    ...(bodies.length > 0 ? ['Follow these skills:', ...bodies] : []),
    ...(listed.length > 0
      ? [`When one of these skills fits the task, load it first, and follow it:\n${listed.join('\n')}`]
      : []),
  ].join('\n\n');
}

export const loadSkill = defineTool({
  description: "Loads a skill's instructions, or one of the files that they refer to.",
  args: z.object({
    name: z.string().describe("The skill's"),
    file: z
      .string()
      .nullish()
      .describe('A path, such as references/rates.md. Leave it out for the instructions.'),
  }),
  readOnly: true,
  run({ name, file }, work) {
    const all = Object.values(skillsOf(work)).flat();
    const skill = all.find((each) => each.name === name);
    if (!skill)
      throw new ToolError(
        `There is no skill ${firstLine(name)}. You have: ${all.map((each) => each.name).join(', ')}.`,
      );
    const path = file?.replace(/^\.?\//, '') ?? '';
    if (/^(skill\.md)?$/i.test(path)) return { text: bodyOf(skill, true) };
    const files = new Map(Object.entries(skill.files ?? {}));
    const text = files.get(path);
    if (text === undefined)
      throw new ToolError(`${name} has no file ${firstLine(path)}${didYouMean(path, files.keys()) || '.'}`);
    return { text };
  },
});
