import { z } from 'zod';
import { LIMITS } from '../../limits';
import { duration, header, identifier, json, name, template } from '../fields';
import { stepSchema } from '../steps';

export const variableSchema = z.strictObject({
  description: z.string().max(4000).optional(),
  type: z
    .enum(['string', 'number', 'boolean', 'json'])
    .optional()
    .describe("What a value given as text is read as. Default: the default's type"),
  default: json.optional().describe('Without one, the variable is required'),
});
export type Variable = z.infer<typeof variableSchema>;

export const steps = z.array(stepSchema).max(LIMITS.stepsPerDefinition);

/** The fields that agents and workflows share. */
export const runnable = {
  ...header,
  role: z.enum(['user', 'utility']).optional().describe('Only other agents and workflows start a utility'),
  model: name.optional().describe('Default: the platform default'),
  variables: z.record(identifier, variableSchema).optional(),
  limits: z
    .strictObject({
      maxSteps: z.int().min(1).max(LIMITS.maxSteps).optional(),
      maxTurns: z.int().min(1).max(LIMITS.maxTurns).optional().describe("Model calls in one step's tool loop"),
      timeout: duration.optional(),
      spendUsd: z.number().positive().optional(),
    })
    .optional(),
  memoryKey: template.optional().describe('Keeps a separate memory and last run for each value'),
  visibility: z.enum(['workspace', 'private']).optional().describe('Default: workspace'),
  sharedWith: z.array(z.email()).optional().describe('Who sees a private definition, besides its author'),
};
