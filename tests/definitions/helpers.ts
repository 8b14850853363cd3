import { stringify } from 'yaml';
import type { GqlOptions, Stack } from '../support/stack';

const PLAN = `{
  items { kind name action diff baseVersion version trusted trustedVersion }
  problems { severity file line column field message }
  missing { kind name }
}`;

/** Definitions, or the text of a file. */
type Source = object[] | string;
type Options = GqlOptions & { baseVersions?: object[] };

export function workflow(name: string, fields: object = {}) {
  return { kind: 'workflow', name, steps: [{ id: 'pause', wait: '1s' }], ...fields };
}

export function filesOf(source: Source) {
  const text = typeof source === 'string' ? source : source.map((each) => stringify(each)).join('---\n');
  return [{ path: 'forge.yaml', text }];
}

function writer(operation: string, more = '') {
  const query = `mutation ($files: [FileInput!]!, $baseVersions: [BaseVersionInput!]) {
    plan: ${operation}(files: $files, baseVersions: $baseVersions ${more}) ${PLAN}
  }`;
  return async (stack: Stack, source: Source, { baseVersions, ...options }: Options = {}) =>
    (await stack.gql(query, { files: filesOf(source), baseVersions }, options)).plan;
}

function planner(operation: string) {
  const query = `query ($files: [FileInput!]!) { plan: ${operation}(files: $files) ${PLAN} }`;
  return async (stack: Stack, source: Source, options?: GqlOptions) =>
    (await stack.gql(query, { files: filesOf(source) }, options)).plan;
}

export const apply = writer('applyDefinitions');
export const applyDraft = writer('applyDefinitions', 'draft: true');
export const importFile = writer('importDefinitions');
export const importOver = writer('importDefinitions', 'onClash: overwrite');
export const importCopy = writer('importDefinitions', 'onClash: copy');
export const plan = planner('planDefinitions');
export const planImport = planner('planImport');

/** Calls an operation that takes a definition's name, written as `kind/name`. */
export async function onDefinition(
  stack: Stack,
  operation: string,
  label: string,
  selection: string,
  options?: GqlOptions,
) {
  const [kind, name] = label.split('/');
  const type = /^(trust|revoke|delete)/.test(operation) ? 'mutation' : 'query';
  const query = `${type} { result: ${operation}(kind: ${kind}, name: "${name}") ${selection} }`;
  return (await stack.gql(query, {}, options)).result;
}

export function read(stack: Stack, label: string, options?: GqlOptions) {
  return onDefinition(
    stack,
    'definition',
    label,
    '{ id version trusted trustedVersion document yaml author { email } }',
    options,
  );
}
