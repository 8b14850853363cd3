import { z } from 'zod';
import { LIMITS } from '../../limits';
import { stringOf } from '../../values/json';
import { common, heading } from './common';
import { defineStep } from './kind';

export const code = defineStep({
  schema: z.strictObject({
    ...heading,
    code: z
      .string()
      .min(1)
      .max(LIMITS.codeChars)
      .describe('The body of [a JavaScript function](code.md). The output is what it returns'),
    ...common,
  }),
  parts: (step) => (step.code === undefined ? [] : [{ is: 'code', path: ['code'], text: step.code }]),
  summary: (step) => (stringOf(step.code).trim().split('\n', 1)[0] ?? '').replace(/^\/\/\s*/, ''),
  guide:
    '`code`: the body of a JavaScript function, which reads the names that CEL does and returns the output. It has no network, modules or await. Use it, and not a prompt, to sort, filter, count or reshape data.',
});
