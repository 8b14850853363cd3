import { z } from 'zod';
import { json, jsonObject, name } from '../fields';
import { defineKind } from '../kind';
import { reference, templates, withoutSecrets } from '../parts';
import { common, heading } from './common';

export const call = defineKind(
  z.strictObject({ ...heading, call: name, vars: jsonObject.optional(), input: json.optional(), ...common }),
  (step) => [
    ...reference(['call'], 'runnable', step.call, { to: 'accept', vars: Object.keys(step.vars ?? {}) }),
    ...templates(['vars'], step.vars),
    ...templates(['input'], step.input),
    ...(['vars', 'input'] as const).flatMap((field) => withoutSecrets([field], step[field])),
  ],
);
