import { z } from 'zod';
import { header, jsonObject } from '../fields';
import { defineKind } from '../kind';
import { errorIf } from '../parts';
import { membership, sharing, sharingParts } from './sharing';

export const SKILL_FILE = 'SKILL.md';

/** It stays inside its folder on every system, so that an export unpacks safely. */
export function isInnerPath(path: string): boolean {
  return !/[\p{Cc}\\]|^[a-z]:/iu.test(path) && path.split('/').every((part) => !/^\.{0,2}$/.test(part));
}

const skillSchema = z.strictObject({
  kind: z.literal('skill'),
  ...header,
  description: z.string().min(1).max(4000).describe('When to use it. An agent chooses by this'),
  body: z.string().describe('The Markdown of SKILL.md'),
  files: z
    .record(z.string().max(300).refine(isInnerPath, 'write a path such as references/rates.md'), z.string())
    .optional()
    .describe('Text files that the body refers to, by path. They are read, and never run'),
  frontMatter: jsonObject.optional().describe('The other fields of SKILL.md, such as license'),
  ...membership,
  ...sharing,
});
export type SkillDefinition = z.infer<typeof skillSchema>;

export const skill = defineKind(skillSchema, (unchecked) => [
  ...sharingParts(unchecked),
  ...Object.keys(unchecked.files ?? {}).flatMap((path) =>
    errorIf(
      path.toLowerCase() === SKILL_FILE.toLowerCase(),
      ['files', path],
      `${SKILL_FILE} is written from "body"`,
    ),
  ),
]);
