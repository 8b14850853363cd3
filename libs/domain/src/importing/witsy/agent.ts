import { RESERVED_NAME } from '../../definitions/fields';
import type { AgentDefinition } from '../../definitions/kinds';
import { asciiName } from '../../editing/names';
import { isJsonObject, type Json, type JsonObject, stringOf } from '../../values/json';
import { isSet, itemsOf, warn, type WitsyContext } from './context';
import { convertStep } from './step';
import { Variables } from './variables';

/** Converted, or of no meaning outside Witsy. */
const DEALT_WITH = [
  'uuid',
  'id',
  'name',
  'description',
  'source',
  'type',
  'instructions',
  'parameters',
  'steps',
  'engine',
  'model',
  'createdAt',
  'updatedAt',
  'lastRunId',
  'disableStreaming',
];
const LEFT_OUT = new Map([
  ['modelOpts', "the model's options, such as its temperature, are left out"],
  ['locale', 'the language is left out: say it in the instructions'],
  ['schedule', 'the schedule is left out, as the file has no time zone: add it on the Triggers tab'],
  ['webhookToken', 'the webhook is left out, as its token is a secret'],
  ['invocationValues', 'the values for scheduled and webhook runs are left out'],
]);

/** Witsy's files have no mark of their own, so this goes by their shape. */
export function isWitsyAgent(value: Json): value is JsonObject {
  if (!isJsonObject(value) || 'kind' in value || typeof value.name !== 'string') return false;
  const { uuid, source, instructions, steps } = value;
  const prompts = itemsOf(steps).some((step) => isJsonObject(step) && 'prompt' in step && !('id' in step));
  return (
    source === 'witsy' ||
    source === 'a2a' ||
    prompts ||
    (typeof uuid === 'string' && (instructions !== undefined || Array.isArray(steps)))
  );
}

export function nameOfWitsyAgent({ name, uuid }: JsonObject): string {
  const slug = asciiName(stringOf(name), '-').toLowerCase();
  if (slug === '') return `agent-${asciiName(stringOf(uuid), '-').slice(0, 8) || 'imported'}`;
  return slug === RESERVED_NAME ? `${slug}-agent` : slug;
}

function modelOf({ engine, model }: JsonObject, context: WitsyContext): string | undefined {
  if (!isSet(model)) return undefined;
  const found =
    context.models.find(({ id }) => id === model) ?? context.models.find(({ name }) => name === model);
  const written = [stringOf(engine), stringOf(model)].filter(Boolean).join('/');
  if (!found)
    warn(context, ['model'], `the model ${written} is not in this workspace, so the agent uses the default`);
  return found?.name;
}

export function convertWitsyAgent(agent: JsonObject, context: WitsyContext): AgentDefinition | undefined {
  if (agent.source === 'a2a') {
    context.report({
      severity: 'error',
      path: ['source'],
      message: 'this is a link to a remote A2A agent, which Forge cannot run',
    });
    return undefined;
  }
  for (const [field, value] of Object.entries(agent)) {
    if (DEALT_WITH.includes(field) || !isSet(value)) continue;
    warn(
      context,
      [field],
      LEFT_OUT.get(field) ?? `"${field}" is left out, as Forge does not know what it means`,
    );
  }

  const written = itemsOf(agent.steps);
  const variables = new Variables(context, written.length);
  const steps = written.map((step, index) =>
    convertStep(isJsonObject(step) ? step : {}, index, variables, context),
  );
  itemsOf(agent.parameters).forEach((parameter, index) =>
    variables.parameter(parameter, ['parameters', index]),
  );
  const [title, description, instructions] = [agent.name, agent.description, agent.instructions].map(
    stringOf,
  );
  const model = modelOf(agent, context);
  return {
    kind: 'agent',
    name: nameOfWitsyAgent(agent),
    ...(title && { title }),
    ...(description && { description }),
    ...(agent.type === 'support' && { role: 'utility' }),
    ...(model && { model }),
    ...(instructions && { instructions }),
    ...(variables.declared.size > 0 && { variables: Object.fromEntries(variables.declared) }),
    ...(steps.length > 0 && { steps }),
  };
}
