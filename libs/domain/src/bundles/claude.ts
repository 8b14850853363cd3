import { type AgentDefinition, type PluginDefinition, type SkillDefinition } from '../definitions/kinds';
import { slugOf } from '../editing/names';
import { isJsonObject, type Json, type JsonObject } from '../values/json';
import { parseJsonText } from '../values/json-text';
import { cutText, toText } from '../values/text';
import type { FrontMatter } from './front-matter';

// Claude Code's files as Forge's definitions. A string in place of one says why there is none.

/** Takes a part of a file that is not imported, and why. */
export type LeaveOut = (part: string, reason: string) => void;

const TOOLS = new Map([
  ['WebFetch', 'web/fetch'],
  ['WebSearch', 'web/search'],
]);
const DESCRIPTION_CHARS = 4000;
export const NEVER = {
  hooks: 'Hooks are never run.',
  commands: 'Commands are never run.',
  mcpServers: 'An import never connects an MCP server.',
} as const;

function textOf(value: Json | undefined): string {
  return toText(value ?? '').trim();
}

function nameFrom(...candidates: (Json | undefined)[]): string {
  const names = candidates
    .map(textOf)
    .map((text) => (/^[a-z0-9][\w.-]{0,63}$/i.test(text) ? text : slugOf(text, '-')));
  return names.find(Boolean) ?? '';
}

function described(description: Json | undefined): { description?: string } {
  const text = textOf(description);
  return text ? { description: cutText(text, DESCRIPTION_CHARS) } : {};
}

function listOf(value: Json | undefined): string[] {
  return (Array.isArray(value) ? value.map(textOf) : textOf(value).split(/[,\s]+/)).filter(Boolean);
}

function ifAny<Key extends string, Value extends object>(
  key: Key,
  value: Value,
): Partial<Record<Key, Value>> {
  return Object.keys(value).length > 0 ? ({ [key]: value } as Record<Key, Value>) : {};
}

export function skillFrom(
  { fields: { name, title, description, ...rest }, body }: FrontMatter,
  folder: string,
  files: Record<string, string>,
): SkillDefinition | string {
  const { description: text } = described(description);
  if (!text) return 'it has no description, by which an agent would choose it';
  return {
    kind: 'skill',
    name: nameFrom(name, folder),
    ...(title ? { title: textOf(title) } : {}),
    description: text,
    body,
    ...ifAny('files', files),
    ...ifAny('frontMatter', rest),
  };
}

export function agentFrom(
  { fields, body }: FrontMatter,
  fileName: string,
  skillsInBundle: string[],
  leaveOut: LeaveOut,
): AgentDefinition {
  const kept = (field: string, known: (name: string) => string | undefined, reason: string): string[] => {
    const names = listOf(fields[field]);
    const unknown = names.filter((name) => !known(name));
    if (unknown.length > 0) leaveOut(`${field}: ${unknown.join(', ')}`, reason);
    return names.flatMap((name) => known(name) ?? []);
  };
  const tools = kept('tools', (name) => TOOLS.get(name), 'Forge has no such tools.');
  const skills = kept(
    'skills',
    (name) => skillsInBundle.find((own) => own === name),
    'They are not in the bundle.',
  );
  const model = textOf(fields.model);
  if (model && model !== 'inherit') leaveOut(`model: ${model}`, 'The agent gets the default model.');
  for (const [field, reason] of Object.entries(NEVER)) if (field in fields) leaveOut(field, reason);
  return {
    kind: 'agent',
    name: nameFrom(fields.name, fileName),
    ...described(fields.description),
    instructions: body.trim(),
    ...ifAny('tools', tools),
    ...ifAny('skills', skills),
  };
}

/** With the extra places in which the manifest says that agents are. */
export function pluginFrom(
  manifest: string,
  folder: string,
  leaveOut: LeaveOut,
): { plugin: PluginDefinition; agentPaths: string[] } | string {
  const parsed = parseJsonText(manifest);
  if (!isJsonObject(parsed)) return 'it is not a JSON object';
  const { name, displayName, version, description, agents = [], ...others } = parsed;
  const rest: JsonObject = {};
  for (const [field, value] of Object.entries(others)) {
    const reason = Object.entries(NEVER).find(([never]) => never === field)?.[1];
    if (reason) leaveOut(field, reason);
    else rest[field] = value;
  }
  const plugin: PluginDefinition = {
    kind: 'plugin',
    name: nameFrom(name, folder),
    ...(displayName ? { title: textOf(displayName) } : {}),
    ...described(description),
    ...(version ? { version: textOf(version) } : {}),
    ...ifAny('manifest', rest),
  };
  return { plugin, agentPaths: [agents].flat().map((path) => textOf(path).replace(/^\.\/|\/$/g, '')) };
}
