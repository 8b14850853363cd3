import type { ApiDefinition, OperationOptions } from '../definitions/kinds/api';
import { LIMITS } from '../limits';
import { isSafeMethod } from '../values/http-request';
import type { JsonObject } from '../values/json';
import { didYouMean } from '../values/suggest';

/** Where a value can go. Of two with one name, the earlier keeps it. */
export const PLACES = ['path', 'query', 'header', 'cookie'] as const;
export type Place = (typeof PLACES)[number];

/** How a list or an object is written. OpenAPI's `style`, Swagger's tabs, or `json` for a parameter with `content`. */
export const STYLES = [
  'simple',
  'label',
  'matrix',
  'form',
  'spaceDelimited',
  'pipeDelimited',
  'tabDelimited',
  'deepObject',
  'json',
] as const;

export interface Writing {
  style: (typeof STYLES)[number];
  explode: boolean;
}

export interface Parameter extends Writing {
  /** As it is sent. */
  name: string;
  /** As it is given. The same, unless that is taken. */
  arg: string;
  in: Place;
  required: boolean;
  schema: JsonObject;
}

export interface RequestBody {
  mediaType: string;
  required: boolean;
  schema: JsonObject;
  /** The fields of a form that say how they are written. */
  encoding?: Record<string, Writing>;
}

/** All that it takes to offer and to call one operation, whichever version of OpenAPI described it. */
export interface Operation {
  id: string;
  /** Its operationId, if an earlier operation has taken that. */
  sharedId?: string;
  method: string;
  path: string;
  /** Its own, or else the description's. */
  server?: string;
  summary: string;
  details: string;
  tags: string[];
  deprecated?: boolean;
  parameters: Parameter[];
  body?: RequestBody;
  /** The Accept header. */
  accept?: string;
}

/** What is known of a description besides its operations. */
export interface ApiOverview {
  title: string;
  version: string;
  server: string | null;
  /** How it says that a caller signs in, in words. */
  signIn: string[];
  /** Each names its place. */
  problems: string[];
  /** The ids of the operations that could not be read. */
  leftOut: string[];
}

export function optionsOf(
  { tools = {} }: ApiDefinition,
  { id, sharedId }: Pick<Operation, 'id' | 'sharedId'>,
): OperationOptions {
  const under = (name: string = ''): OperationOptions => (Object.hasOwn(tools, name) && tools[name]) || {};
  // Whoever asked for an approval may have meant either of two operations with one id.
  return { ...(under(sharedId).approval && { approval: true }), ...under(id) };
}

/** Those that a caller gives: not what the definition itself sends. */
export function argumentsOf(
  { headers = {}, query = {} }: ApiDefinition,
  { parameters }: Operation,
): Parameter[] {
  const sent = Object.keys(headers).map((name) => name.toLowerCase());
  return parameters.filter(({ name, in: place }) =>
    place === 'header'
      ? !sent.includes(name.toLowerCase())
      : place !== 'query' || !Object.hasOwn(query, name),
  );
}

export interface OperationTool {
  name: string;
  description: string;
  inputSchema: JsonObject;
  readOnly: boolean;
  repeatable: boolean;
  /** Every call of it asks first. */
  asks: boolean;
}

export function toolOfOperation(api: ApiDefinition, operation: Operation): OperationTool {
  const { id, method, path, summary, details, deprecated, body } = operation;
  const inputs = [...argumentsOf(api, operation), ...(body ? [{ ...body, arg: 'body' }] : [])];
  const { approval = false, repeatable = isSafeMethod(method) } = optionsOf(api, operation);
  const head = `${deprecated ? 'Deprecated. ' : ''}${summary} (${method} ${path})`.trim();
  return {
    name: `${api.name}/${id}`,
    description: details ? `${head}\n${details}` : head,
    inputSchema: {
      type: 'object',
      properties: Object.fromEntries(inputs.map(({ arg, schema }) => [arg, schema])),
      required: inputs.filter(({ required }) => required).map(({ arg }) => arg),
      additionalProperties: false,
    },
    // A GET that is marked as not repeatable changes something after all.
    readOnly: isSafeMethod(method) && repeatable,
    repeatable,
    asks: approval,
  };
}

/** Why an API with these operations does not give `id`, or with `*` all of them, if it does not. */
export function whyNotOffered(
  api: string,
  id: string,
  ids: string[],
  leftOut: string[] = [],
): string | undefined {
  if (id === '*')
    return ids.length > LIMITS.apiOperationsAtOnce
      ? `${api} has ${ids.length} operations, and a model can be given all of at most ${LIMITS.apiOperationsAtOnce}: name those that it needs`
      : undefined;
  if (ids.includes(id)) return undefined;
  return leftOut.includes(id)
    ? `${api}/${id} is left out, as its description is broken. The API's page says where`
    : `${api} has no operation "${id}"${didYouMean(id, ids)}`;
}
