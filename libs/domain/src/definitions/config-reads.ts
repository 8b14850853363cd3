import { isTriggerKind } from '../triggers/names';
import { mentionsInExpression } from '../values/cel/reads';
import { mentionsInCode } from '../values/code/reads';
import { isBranch, type Json, type JsonObject } from '../values/json';
import { emptyScope, type Read } from '../values/scope';
import { fillText, placeholdersOf, readOfPlaceholder } from '../values/template';
import { toText } from '../values/text';
import { ValueError } from '../values/value-error';
import {
  type AgentDefinition,
  type Definition,
  type UncheckedDefinition,
  namespaceOf,
  partsOf,
} from './kinds';
import type { Finding, Part, Path } from './parts';

// A definition names each config that it reads, so a run can pin those and an apply can miss them.

/** In prose, where other braces are meant as written. */
const IN_PROSE = /(\\?)\{\{(\s*config\.[\w-]+[^{}]*)\}\}/g;

type TextPart = Extract<Part, { text: string }>;

export interface ConfigRead {
  name: string;
  path: Path;
  /** What stands between its braces, if it is in a template. */
  placeholder?: string;
  /** It is in prose or in a trigger's template, where the same text can mean something else, so a run does without the config. */
  optional: boolean;
}

/** A variable of that name wins. */
export function declaresConfig(unchecked: object): boolean {
  return 'variables' in unchecked && Object.hasOwn(unchecked.variables ?? {}, 'config');
}

function canReadConfigs(unchecked: UncheckedDefinition): boolean {
  return (
    isTriggerKind(unchecked.kind) ||
    (namespaceOf(unchecked.kind) === 'runnable' && !declaresConfig(unchecked))
  );
}

function placeholdersInProse(text: string): string[] {
  return [...text.matchAll(IN_PROSE)].flatMap(([, escaped, placeholder]) => (!escaped && placeholder) || []);
}

/** Text that does not parse reads nothing, and its own check reports it. */
function unlessFaulty<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof ValueError || error instanceof RangeError) return [];
    throw error;
  }
}

function readsOf({ is, text }: TextPart, isProse: boolean): (Read & { placeholder?: string })[] {
  if (!text.includes('config')) return [];
  if (is !== 'template')
    return unlessFaulty(() => (is === 'code' ? mentionsInCode : mentionsInExpression)(text));
  return (isProse ? placeholdersInProse : placeholdersOf)(text).flatMap((placeholder) =>
    unlessFaulty(() => [{ ...readOfPlaceholder(placeholder), placeholder }]),
  );
}

/** Its templates, expressions and code, and an agent's instructions. */
export function textsWithConfigs(
  unchecked: UncheckedDefinition,
  parts: Part[] = partsOf(unchecked),
): TextPart[] {
  if (!canReadConfigs(unchecked)) return [];
  const text = (unchecked.kind === 'agent' && unchecked.instructions) || '';
  return [...parts.filter((part) => 'text' in part), { is: 'template', path: ['instructions'], text }];
}

export function configReadsOf(unchecked: UncheckedDefinition, parts?: Part[]): ConfigRead[] {
  return textsWithConfigs(unchecked, parts).flatMap((part) => {
    const { path } = part;
    const isProse = path[0] === 'instructions';
    const optional = isProse || (isTriggerKind(unchecked.kind) && part.is === 'template');
    return readsOf(part, isProse).flatMap(({ name, key, placeholder }) =>
      name === 'config' && key !== undefined ? { name: key, path, placeholder, optional } : [],
    );
  });
}

const known = new WeakMap<Definition, string[]>();

export function configNamesOf(definition: Definition): string[] {
  const names = known.get(definition) ?? [...new Set(configReadsOf(definition).map(({ name }) => name))];
  known.set(definition, names);
  return names;
}

/** Why the placeholder cannot be filled if its config has this value. */
export function whyUnfilled(
  { name, placeholder }: Pick<ConfigRead, 'name' | 'placeholder'>,
  value: Json,
): string | undefined {
  try {
    if (placeholder)
      fillText(`{{${placeholder}}}`, { ...emptyScope({}, ''), config: { [name]: value } }, () => '');
    return undefined;
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return error.message.replace(/^Cannot/, 'cannot');
  }
}

/** Instructions are prose, so only variables and configs are filled in, in one pass, and other braces stay as they are. */
export function fillInstructions(agent: AgentDefinition, vars: JsonObject, config: JsonObject = {}): string {
  return (agent.instructions ?? '').replace(
    /(\\?)\{\{([^{}]*)\}\}/g,
    (written: string, escaped: string, inner: string) => {
      const name = inner.trim();
      const configName = declaresConfig(agent) ? undefined : /^config\.([\w-]+)/.exec(name)?.[1];
      // A backslash escapes only a config. Before a variable it is text, as in C:\Users\{{name}}.
      if (Object.hasOwn(vars, name)) return escaped + toText(vars[name] ?? null);
      if (escaped) return configName ? written.slice(1) : written;
      if (!configName || !Object.hasOwn(config, configName)) return written;
      return unlessFaulty(() => [fillText(written, { ...emptyScope({}, ''), config })])[0] ?? written;
    },
  );
}

function textsIn(value: unknown, path: Path): [Path, string][] {
  if (typeof value === 'string') return [[path, value]];
  if (!isBranch(value)) return [];
  const isList = Array.isArray(value);
  return Object.entries(value).flatMap(([key, child]) =>
    textsIn(child, [...path, isList ? Number(key) : key]),
  );
}

/** Fields that are written about things, or by others, and so may well quote a placeholder. */
const QUOTING = ['description', 'spec', 'files', 'cases'];

/** A placeholder for a config, in a field that is no template, would be used as it is written. */
export function unfilledConfigs(unchecked: UncheckedDefinition, parts: Part[]): Finding[] {
  if (declaresConfig(unchecked)) return [];
  const filled = new Set(parts.flatMap((part) => ('text' in part ? part.path.join('/') : [])));
  return textsIn(unchecked, []).flatMap(([path, text]): Finding[] => {
    const [placeholder] = placeholdersInProse(text);
    if (!placeholder || path[0] === 'instructions' || filled.has(path.join('/'))) return [];
    if (path.some((key) => QUOTING.includes(String(key)))) return [];
    const near = `{{${placeholder}}}`;
    return [
      {
        severity: 'warning',
        path,
        near,
        message: `this field is no template, so ${near} stays as it is written`,
      },
    ];
  });
}
