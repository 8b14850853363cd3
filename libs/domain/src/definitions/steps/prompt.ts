import { z } from 'zod';
import { LIMITS } from '../../limits';
import { stringOf } from '../../values/json';
import { isOnePlaceholder } from '../../values/template';
import { jsonObject, name, names, template, toolNames } from '../fields';
import { modelParams } from '../model-params';
import { attachments, errorIf, reference, schemaAt, templates } from '../parts';
import { orSingle } from '../shorthand';
import { common, heading } from './common';
import { defineStep } from './kind';

export const prompt = defineStep({
  schema: z.strictObject({
    ...heading,
    agent: name.optional().describe('The agent whose instructions, model and tools answer the prompt'),
    model: name.optional().describe("Replaces the agent's or the definition's model"),
    params: modelParams.optional(),
    prompt: template
      .min(1)
      .describe('Asks a model. The output is the reply or, with `schema`, the parsed value'),
    attachments: orSingle(z.array(template.min(1)).max(LIMITS.attachments))
      .optional()
      .describe(
        '[Files for the model](files.md#showing-them-to-a-model). Each entry is a placeholder for a file, or for a list of them',
      ),
    tools: toolNames.optional().describe("Replaces the agent's list"),
    agents: names.optional().describe("Co-agents. Replaces the agent's list"),
    skills: names.optional().describe('Loaded outright, besides those that the agent may load'),
    knowledge: names.optional().describe("Collections to search. Replaces the agent's list"),
    schema: jsonObject.optional().describe('A JSON Schema that the reply must fit'),
    ...common,
  }),
  parts: (step) => [
    ...templates(['prompt'], step.prompt),
    ...templates(['attachments'], step.attachments),
    ...(step.attachments ?? []).flatMap((entry, index) =>
      errorIf(
        entry && !isOnePlaceholder(entry),
        ['attachments', index],
        'write one placeholder that holds a file or a list of them, such as "{{run.files}}"',
      ),
    ),
    ...reference(['agent'], 'runnable', step.agent, { to: 'beAgent' }),
    ...reference(['model'], 'model', step.model, { to: 'chat' }),
    ...attachments(step),
    ...schemaAt(['schema'], step.schema),
  ],
  summary: (step) => stringOf(step.prompt),
  guide:
    '`prompt`. With it: `tools`, a list that the model may call in this step; `agents`, a list of co-agents; `skills` and `knowledge`, lists of skills to follow and collections to search; `schema`, a JSON Schema for the reply; `attachments`, a list of placeholders for files that the model is to see, such as a variable of `type: file` or `{{run.files}}`, all that the run was given.',
  outputSchema: (step) => step.schema,
});
