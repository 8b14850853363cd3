import { z } from 'zod';
import { jsonObject, name, names, template, toolNames } from '../fields';
import { defineKind } from '../kind';
import { reference, schemaAt, templates, toolsAndCoAgents } from '../parts';
import { common, heading } from './common';

export const prompt = defineKind(
  z.strictObject({
    ...heading,
    agent: name.optional(),
    model: name.optional(),
    prompt: template.min(1),
    tools: toolNames.optional().describe("Replaces the agent's list"),
    agents: names.optional().describe("Co-agents. Replaces the agent's list"),
    schema: jsonObject.optional(),
    ...common,
  }),
  (step) => [
    ...templates(['prompt'], step.prompt),
    ...reference(['agent'], 'runnable', step.agent, { to: 'beAgent' }),
    ...reference(['model'], 'model', step.model, { to: 'chat' }),
    ...toolsAndCoAgents(step),
    ...schemaAt(['schema'], step.schema),
  ],
);
