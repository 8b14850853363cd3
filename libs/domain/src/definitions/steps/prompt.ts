import { z } from 'zod';
import { jsonObject, name, names, template, toolNames } from '../fields';
import { defineKind } from '../kind';
import { modelParams } from '../model-params';
import { attachments, reference, schemaAt, templates } from '../parts';
import { common, heading } from './common';

export const prompt = defineKind(
  z.strictObject({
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
  (step) => [
    ...templates(['prompt'], step.prompt),
    ...reference(['agent'], 'runnable', step.agent, { to: 'beAgent' }),
    ...reference(['model'], 'model', step.model, { to: 'chat' }),
    ...attachments(step),
    ...schemaAt(['schema'], step.schema),
  ],
);
