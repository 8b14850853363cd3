import { z } from 'zod';
import { stringOf } from '../../values/json';
import { jsonObject, name, names, template, toolNames } from '../fields';
import { modelParams } from '../model-params';
import { attachments, reference, schemaAt, templates } from '../parts';
import { common, heading } from './common';
import { defineStep } from './kind';

export const prompt = defineStep({
  schema: z.strictObject({
    ...heading,
    agent: name.optional(),
    model: name.optional(),
    params: modelParams.optional(),
    prompt: template.min(1),
    tools: toolNames.optional().describe("Replaces the agent's list"),
    agents: names.optional().describe("Co-agents. Replaces the agent's list"),
    skills: names.optional().describe('Loaded outright, besides those that the agent may load'),
    knowledge: names.optional().describe("Collections to search. Replaces the agent's list"),
    schema: jsonObject.optional(),
    ...common,
  }),
  parts: (step) => [
    ...templates(['prompt'], step.prompt),
    ...reference(['agent'], 'runnable', step.agent, { to: 'beAgent' }),
    ...reference(['model'], 'model', step.model, { to: 'chat' }),
    ...attachments(step),
    ...schemaAt(['schema'], step.schema),
  ],
  summary: (step) => stringOf(step.prompt),
  guide:
    '`prompt`. With it: `tools`, a list that the model may call in this step; `agents`, a list of co-agents; `skills` and `knowledge`, lists of skills to follow and collections to search; `schema`, a JSON Schema for the reply.',
  outputSchema: (step) => step.schema,
});
