import { LIMITS } from '@forge/domain';
import type { Work } from '../work/work';

interface GivenSkills {
  /** For the instructions. */
  text: string;
  /** Names the files for which there was no room. */
  warning?: string;
}

/** A runtime cannot call Forge's tool that loads a skill, and may be on another machine, so it is given them whole. */
export function skillsForRuntime({ plan, step }: Work): GivenSkills {
  const { loaded, offered } = plan.pinned.skillsOf(plan.definition, step);
  const leftOut: string[] = [];
  let room = LIMITS.runtimeSkillFileChars;

  function describeFile(skill: string, path: string, text: string): string {
    if (text.length > room) {
      leftOut.push(`${skill}/${path}`);
      return `Its file ${path} is too large to be given to you.`;
    }
    room -= text.length;
    return `<file path=${JSON.stringify(path)}>\n${text.trimEnd()}\n</file>`;
  }

  function describeAll(heading: string, skills: typeof loaded): string[] {
    const described = skills.map(({ document: { name, description, body, files = {} } }) => {
      const attached = Object.entries(files).map(([path, text]) => describeFile(name, path, text));
      const content = [description, body.trim(), ...attached].join('\n\n');
      return `<skill name="${name}">\n${content}\n</skill>`;
    });
    return described.length > 0 ? [heading, ...described] : [];
  }

  const text = [
    ...describeAll('Follow these skills:', loaded),
    ...describeAll('When one of these skills fits the task, follow it:', offered),
  ].join('\n\n');
  if (leftOut.length === 0) return { text };
  const warning = `The runtime is given up to ${LIMITS.runtimeSkillFileChars} characters of skills' files, which leaves out ${leftOut.join(', ')}.`;
  return { text, warning };
}
