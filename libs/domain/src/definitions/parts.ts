import { isJsonObject, type Json, type JsonObject } from '../values/json';
import { secretRefsIn } from '../values/secret-refs';
import { hasPlaceholder } from '../values/template';
import { isBuiltInTool } from './built-in-tools';
import { type Namespace, TOOL_SOURCES, type ToolSourceKind } from './kinds/rules';

export type Path = (string | number)[];

/**
 * A definition, or a piece of one, that may have errors. An invalid field keeps its key and loses its value,
 * so the valid rest can still be checked.
 */
export type Unchecked<T> = Json extends T
  ? T
  : T extends (infer Item)[]
    ? (Unchecked<Item> | undefined)[]
    : T extends object
      ? { [K in keyof T]?: Unchecked<T[K]> }
      : T;

/** A name that must exist outside the definition. */
export interface Reference {
  namespace: Namespace | 'secret';
  name: string;
  path: Path;
  /** Forge has something of its own to use if the name is not defined. */
  optional?: boolean;
  /** Which of its namespace's kinds it must be, if only one will do. */
  kind?: ToolSourceKind;
}

/** What a schedule or a webhook gives its target. */
export interface TriggerValues {
  vars: Unchecked<JsonObject>;
  message: string | undefined;
  /** Nothing else will supply a value. */
  complete: boolean;
}

/** Narrows what a reference may name. */
export type Expectation =
  | { to: 'offer'; tool: string; args?: Unchecked<JsonObject> }
  | { to: 'beAgent' }
  | { to: 'beSource'; kind: ToolSourceKind; toWrite?: boolean }
  | { to: 'chat' }
  | { to: 'embed' }
  /** Of a config: what a template reads of it. */
  | { to: 'fill'; placeholder: string | undefined }
  | { to: 'accept'; vars: string[] }
  | ({ to: 'beTriggered' } & TriggerValues);

export interface Finding {
  severity: 'error' | 'warning';
  path: Path;
  message: string;
  /** Text within the field to point at. */
  near?: string;
}

export type Notation = 'template' | 'expression' | 'code';

/** Names that only some fields of a step can read. */
export type Local = 'item' | 'output';

/**
 * Something in a definition that has a meaning beyond its shape. Each kind of step and definition lists its
 * parts, and validation, references and what a step reads all follow from that list.
 */
export type Part = { path: Path } & (
  | { is: Notation; text: string; sees?: Local[] }
  | { is: 'schema'; schema: JsonObject }
  | { is: 'target'; step: string; orElse: string[] }
  | ({ is: 'reference'; expected?: Expectation } & Reference)
  | ({ is: 'finding' } & Finding)
);

export function under(prefix: Path, parts: Part[]): Part[] {
  return parts.map((part) => ({ ...part, path: [...prefix, ...part.path] }));
}

export function seeing(local: Local, parts: Part[]): Part[] {
  return parts.map((part) => ('text' in part ? { ...part, sees: [...(part.sees ?? []), local] } : part));
}

/** Every string in a value. */
export function templates(path: Path, value: unknown): Part[] {
  if (typeof value === 'string') return [{ is: 'template', path, text: value }];
  if (Array.isArray(value)) return value.flatMap((item, index) => templates([...path, index], item));
  if (!isJsonObject(value)) return [];
  return Object.entries(value).flatMap(([key, child]) => [
    ...warningIf(
      hasPlaceholder(key),
      [...path, key],
      'a placeholder in a key is not filled in: build the object in a "set" step',
    ),
    ...templates([...path, key], child),
  ]);
}

export function expressionAt(path: Path, text: unknown): Part[] {
  return typeof text === 'string' ? [{ is: 'expression', path, text }] : [];
}

export function schemaAt(path: Path, schema: unknown): Part[] {
  return isJsonObject(schema) ? [{ is: 'schema', path, schema }] : [];
}

export function target(path: Path, step: string | undefined, orElse: string[] = []): Part[] {
  return step === undefined ? [] : [{ is: 'target', path, step, orElse }];
}

export function reference(
  path: Path,
  namespace: Reference['namespace'],
  name: string | undefined,
  expected?: Expectation,
): Part[] {
  return name === undefined ? [] : [{ is: 'reference', path, namespace, name, expected }];
}

export function serverOfTool(path: Path, tool: string | undefined, args?: Unchecked<JsonObject>): Part[] {
  const name = tool?.split('/')[0];
  if (tool === undefined || name === undefined) return [];
  const expected = { to: 'offer', tool, args } as const;
  return [{ is: 'reference', path, namespace: TOOL_SOURCES, name, expected, optional: isBuiltInTool(tool) }];
}

/** A source of tools that must be of one kind. */
export function sourceOfKind(
  path: Path,
  kind: ToolSourceKind,
  name: string | undefined,
  toWrite?: boolean,
): Part[] {
  return reference(path, TOOL_SOURCES, name, { to: 'beSource', kind, toWrite });
}

/** What an agent or a prompt step is given to work with. */
export function attachments({
  tools,
  agents,
  skills = [],
  knowledge = [],
}: Unchecked<Record<'tools' | 'agents' | 'skills' | 'knowledge', string[]>>): Part[] {
  return [
    ...skills.flatMap((name, index) => reference(['skills', index], 'skill', name)),
    ...knowledge.flatMap((name, index) => reference(['knowledge', index], 'collection', name)),
    ...(tools ?? []).flatMap((tool, index) => serverOfTool(['tools', index], tool)),
    ...(agents ?? []).flatMap((agent, index) =>
      reference(['agents', index], 'runnable', agent, { to: 'beAgent' }),
    ),
  ];
}

export function errorIf(condition: unknown, path: Path, message: string): Part[] {
  return condition ? [{ is: 'finding', severity: 'error', path, message }] : [];
}

/** For values in which `{secret: NAME}` would be passed on as just that. One of them may itself be called `secret`. */
export function withoutSecrets(
  path: Path,
  values: unknown,
  advice: string = 'name it in the request that sends it',
): Part[] {
  return secretRefsIn(values, path).flatMap((ref) =>
    errorIf(ref.path.length > path.length, ref.path, `a secret cannot be used here: ${advice}`),
  );
}

export function warningIf(condition: unknown, path: Path, message: string): Part[] {
  return condition ? [{ is: 'finding', severity: 'warning', path, message }] : [];
}

/** An error on each of `fields` that is written without `needed`. */
export function needs<T extends object>(
  holder: T,
  fields: (keyof T & string)[],
  needed: keyof T & string,
): Part[] {
  return fields.flatMap((field) =>
    errorIf(field in holder && !(needed in holder), [field], `"${field}" has no effect without "${needed}"`),
  );
}
