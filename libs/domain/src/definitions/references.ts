import { stringOf } from '../values/json';
import { didYouMean } from '../values/suggest';
import { hasPlaceholder } from '../values/template';
import { BUILT_IN_TOOLS } from './built-in-tools';
import { configReadsOf, whyUnfilled } from './config-reads';
import {
  type Definition,
  type UncheckedDefinition,
  namespaceOf,
  nounOf,
  partsOf,
  type Runnable,
  SETTINGS_PROVIDERS,
} from './kinds';
import type { Callee } from './kinds/runnable';
import type { Finding, Part, Reference } from './parts';
import { type LocatedUnchecked, type Problem, problemAt } from './problems';
import { NEVER_FILLED } from './steps/sql';
import { asTriggered, triggerFindings } from './trigger-fit';

/** What a workspace already has, by name. Null stands for something of which only the name is known. */
export type KnownNames = (namespace: Reference['namespace']) => ReadonlyMap<string, Definition | null>;

type ReferencePart = Extract<Part, { is: 'reference' }>;

function referenceParts(unchecked: UncheckedDefinition): ReferencePart[] {
  const parts = partsOf(unchecked);
  const configs = configReadsOf(unchecked, parts).map(({ placeholder, ...read }): ReferencePart => ({
    ...read,
    is: 'reference',
    namespace: 'config',
    expected: { to: 'fill', placeholder },
  }));
  return [...parts.filter((part) => part.is === 'reference'), ...configs];
}

/** One entry for each place where a definition names something else. */
export function referencesOf(definition: Definition): Reference[] {
  return referenceParts(definition).map(({ namespace, name, path, optional, expected }) => ({
    namespace,
    name,
    path,
    ...(optional && { optional }),
    ...(expected?.to === 'beSource' && { kind: expected.kind }),
  }));
}

/** The models that a definition needs to be of this type. */
export function modelsUsedAs(type: 'chat' | 'embedding', definition: Definition): string[] {
  const to = type === 'chat' ? 'chat' : 'embed';
  return referenceParts(definition).flatMap(({ name, expected }) => (expected?.to === to ? name : []));
}

function callFindings({ name, path }: Reference, given: string[], callee: Callee): Finding[] {
  if ('variables' in callee && !callee.variables) return [];
  const declared = Object.keys(callee.variables ?? {});
  const missing = Object.entries(callee.variables ?? {}).filter(
    ([key, variable]) => variable && !('default' in variable) && !given.includes(key),
  );
  return [
    ...missing.map(([key]) => ({
      path,
      message: `"${name}" needs the variable "${key}": give it under "vars"`,
    })),
    ...given
      .filter((key) => !declared.includes(key))
      .map((key) => ({
        path: [...path.slice(0, -1), 'vars', key],
        message: `"${name}" has no variable "${key}"${didYouMean(key, declared)}`,
      })),
  ].map((finding) => ({ ...finding, severity: 'error' }));
}

function nounOfReferred({ namespace, expected }: ReferencePart): string {
  if (expected?.to === 'offer') return 'MCP server, API or database';
  return nounOf(expected?.to === 'beSource' ? expected.kind : namespace);
}

export function adviceToAdd({ namespace, name }: Pick<Reference, 'namespace' | 'name'>): string {
  if (namespace === 'config') return `: add it with \`forge config set ${name} VALUE\``;
  return namespace === 'secret' ? `: add it with \`forge secrets set ${name}\`` : '';
}

function mismatches(
  part: ReferencePart,
  found: UncheckedDefinition,
  trusted: Runnable | undefined,
): Finding[] {
  const fail = (message: string): Finding[] => [{ severity: 'error', path: part.path, message }];
  switch (part.expected?.to) {
    case 'beAgent':
      return found.kind === 'agent'
        ? []
        : fail(`"${part.name}" is a ${found.kind}, not an agent: run it with "call"`);
    case 'beSource':
      if (part.expected.toWrite && found.kind === 'database' && found.readOnly !== false) {
        const message = `"${part.name}" is read-only, so it will refuse a write: an admin can give it "readOnly: false"`;
        return [{ severity: 'warning', path: part.path, message }];
      }
      return found.kind === part.expected.kind
        ? []
        : fail(`"${part.name}" is of kind ${found.kind}, not ${part.expected.kind}`);
    case 'chat':
      return found.kind === 'model' && found.type === 'embedding'
        ? fail(`"${part.name}" is not a chat model`)
        : [];
    case 'embed':
      return found.kind === 'model' && found.type !== 'embedding'
        ? fail(`"${part.name}" is not an embedding model: one has "type: embedding"`)
        : [];
    case 'fill': {
      const value = found.kind === 'config' && !part.optional ? found.value : undefined;
      const fault = value !== undefined && whyUnfilled({ ...part, ...part.expected }, value);
      return fault ? fail(fault) : [];
    }
    case 'accept':
      return callFindings(part, part.expected.vars, found);
    case 'beTriggered':
      return triggerFindings(part.expected, asTriggered(found, trusted));
    case 'offer':
      return found.kind === 'database' && hasPlaceholder(stringOf(part.expected.args?.query))
        ? [{ severity: 'error', path: [...part.path.slice(0, -1), 'args', 'query'], message: NEVER_FILLED }]
        : [];
    case undefined:
      return [];
  }
}

/**
 * Checks what definitions refer to, among themselves and then in `known`. Without `known` nobody can say what
 * else exists, so a reference outside the files is only a warning. `trusted` has the older versions that triggers keep to.
 */
export function checkReferences(
  located: LocatedUnchecked[],
  known?: KnownNames,
  trusted?: ReadonlyMap<string, Runnable>,
): Problem[] {
  const byNamespace = new Map<string, Map<string, UncheckedDefinition | null>>();
  const namesIn = (namespace: Reference['namespace']): Map<string, UncheckedDefinition | null> => {
    const cached = byNamespace.get(namespace);
    if (cached) return cached;
    const names = new Map<string, UncheckedDefinition | null>(known?.(namespace));
    for (const { definition } of located) {
      if (definition.name && namespaceOf(definition.kind) === namespace)
        names.set(definition.name, definition);
    }
    byNamespace.set(namespace, names);
    return names;
  };

  const check = (part: ReferencePart): Finding[] => {
    const { namespace, name, path } = part;
    const names = namesIn(namespace);
    const found = names.get(name);
    if (found !== undefined) return found ? mismatches(part, found, trusted?.get(name)) : [];
    if (part.optional) return [];
    const builtIn = part.expected?.to === 'offer' ? didYouMean(part.expected.tool, BUILT_IN_TOOLS) : '';
    const candidates = namespace === 'provider' ? [...names.keys(), ...SETTINGS_PROVIDERS] : names.keys();
    const hint = didYouMean(name, candidates) || builtIn;
    const subject = `${nounOfReferred(part)} "${name}"`;
    const advice = adviceToAdd(part);
    return known
      ? [{ severity: 'error', path, message: `there is no ${subject}${hint || advice}` }]
      : [
          {
            severity: 'warning',
            path,
            message: `the ${subject} is not in these files, so it must already exist${hint}`,
          },
        ];
  };

  return located.flatMap((source) =>
    referenceParts(source.definition)
      .flatMap(check)
      .map((finding) => problemAt(source, finding)),
  );
}
