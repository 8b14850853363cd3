import { splitToolName } from '../../runs/calls';
import type { Path } from '../../definitions/parts';
import type { StepOf } from '../../definitions/steps';
import { type Json, type JsonObject, stringOf } from '../../values/json';
import { toText } from '../../values/text';
import { isSet, itemsOf, warn, type WitsyContext } from './context';
import { readWitsySchema } from './schema';
import { stepIdOf, type Variables } from './variables';

const EQUIVALENTS = new Map([
  ['search_internet', 'web/search'],
  ['extract_webpage_content', 'web/fetch'],
]);
const CONVERTED = ['description', 'prompt', 'tools', 'agents', 'jsonSchema', 'structuredOutput'];
const LEFT_OUT = new Map([
  ['expert', 'the expert is left out, as Witsy does not export it: put its persona in the prompt'],
  ['docrepos', 'the knowledge bases are left out, as Witsy does not export them'],
  ['docrepo', 'the knowledge base is left out, as Witsy does not export it'],
]);

/** Null stands for every tool, of which an import can have those that are open to untrusted runs. */
function toolsOf(written: Json | undefined, path: Path, context: WitsyContext): string[] {
  if (written === null) {
    const open = context.tools
      .filter(({ untrusted }) => untrusted)
      .map(({ name }) => `${splitToolName(name).server}/*`);
    const all = [...new Set(open)];
    warn(
      context,
      path,
      `the step had every tool in Witsy, and here has ${all.join(', ') || 'none'}: choose those that it needs`,
    );
    return all;
  }
  const matched = itemsOf(written).flatMap((tool, index) => {
    const name = toText(tool).replace(/___.{4}$/, '');
    const found =
      EQUIVALENTS.get(name) ?? context.tools.find((each) => splitToolName(each.name).tool === name)?.name;
    if (!found)
      warn(
        context,
        [...path, index],
        `the tool "${name}" is left out, as this workspace has none of that name`,
      );
    return found ?? [];
  });
  return [...new Set(matched)];
}

function coAgentsOf(written: Json | undefined, path: Path, context: WitsyContext): string[] {
  return itemsOf(written).flatMap((uuid, index) => {
    const name = context.coAgents.get(uuid);
    if (!name)
      warn(
        context,
        [...path, index],
        `the co-agent ${toText(uuid)} is left out: import its file together with this one`,
      );
    return name ?? [];
  });
}

export function convertStep(
  step: JsonObject,
  index: number,
  variables: Variables,
  context: WitsyContext,
): StepOf<'prompt'> {
  const at = (field: string): Path => ['steps', index, field];
  for (const [field, value] of Object.entries(step)) {
    if (CONVERTED.includes(field) || !isSet(value)) continue;
    warn(
      context,
      at(field),
      LEFT_OUT.get(field) ?? `"${field}" is left out, as Forge does not know what it means`,
    );
  }
  const text = stringOf(step.prompt);
  if (text.trim() === '') warn(context, at('prompt'), "the step has no prompt, so it takes the run's input");

  const read = isSet(step.jsonSchema) ? readWitsySchema(step.jsonSchema ?? null) : undefined;
  if (read && 'fault' in read) warn(context, at('jsonSchema'), `the schema is left out: ${read.fault}`);
  const description = stringOf(step.description);
  const tools = toolsOf(step.tools, at('tools'), context);
  const agents = coAgentsOf(step.agents, at('agents'), context);
  return {
    id: stepIdOf(index + 1),
    ...(description && { description }),
    prompt: text.trim() === '' ? '{{input}}' : variables.prompt(text, at('prompt')),
    ...(tools.length > 0 && { tools }),
    ...(agents.length > 0 && { agents }),
    ...(read && 'schema' in read && read),
  };
}
