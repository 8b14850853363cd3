import { z } from 'zod';
import { objectOf } from '../../values/json';
import { identifier } from '../fields';
import { expressionAt } from '../parts';
import { common, heading } from './common';
import { defineStep } from './kind';

const value = z.union([z.string().min(1).describe('A CEL expression'), z.number(), z.boolean()]);

export const set = defineStep({
  schema: z.strictObject({
    ...heading,
    set: z
      .record(identifier, value)
      .describe('CEL expressions by name. The output is an object with the value of each'),
    ...common,
  }),
  parts: (step) => Object.entries(step.set ?? {}).flatMap(([key, text]) => expressionAt(['set', key], text)),
  summary: (step) => Object.keys(objectOf(step.set)).join(', '),
  guide: '`set`: names and CEL expressions.',
  outputFields: (step) => step.set && Object.keys(step.set),
});
