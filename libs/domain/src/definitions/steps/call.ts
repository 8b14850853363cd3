import { z } from 'zod';
import { stringOf } from '../../values/json';
import { json, jsonObject, name } from '../fields';
import { reference, templates, withoutSecrets } from '../parts';
import { common, heading } from './common';
import { defineStep } from './kind';

export const call = defineStep({
  schema: z.strictObject({
    ...heading,
    call: name.describe("Runs another agent or workflow. The output is that run's"),
    vars: jsonObject.optional().describe('Values for the variables of what is called'),
    input: json.optional().describe('The input of what is called'),
    ...common,
  }),
  parts: (step) => [
    ...reference(['call'], 'runnable', step.call, { to: 'accept', vars: Object.keys(step.vars ?? {}) }),
    ...templates(['vars'], step.vars),
    ...templates(['input'], step.input),
    ...(['vars', 'input'] as const).flatMap((field) => withoutSecrets([field], step[field])),
  ],
  sends: true,
  summary: (step) => stringOf(step.call),
  guide: '`call`: another agent or workflow, with `vars` and `input`.',
  target: (step) => step.call,
});
