import { didYouMean } from '../values/suggest';
import { placeholdersOf, readOfPlaceholder } from '../values/template';
import { readAs, VARIABLE_TYPE_NAMES, variableType } from '../values/variables';
import type { Runnable } from './kinds';
import type { Callee } from './kinds/runnable';
import type { Finding, Path, TriggerValues } from './parts';

function variablesReadBy(message: string = ''): string[] {
  try {
    const reads = placeholdersOf(message).map(readOfPlaceholder);
    return [
      ...new Set(
        reads.flatMap(({ name, key }) => (name === 'vars' ? key : name === 'config' && !key && name) || []),
      ),
    ];
  } catch {
    // The template's own check reports it.
    return [];
  }
}

/** What a trigger must fit: it runs the trusted version, and may already name variables that the latest adds. */
export function asTriggered<T extends Callee>(latest: T, trusted: Runnable | undefined): T {
  if (!trusted) return latest;
  const added = Object.entries(latest.variables ?? {}).map(
    ([name, variable]) => [name, { default: null, ...variable }] as const,
  );
  return { ...latest, role: trusted.role, variables: { ...Object.fromEntries(added), ...trusted.variables } };
}

/** Why the target's runs could not start with these values. */
export function triggerFindings({ vars, message, complete }: TriggerValues, target: Callee): Finding[] {
  const { name, role, variables = {} } = target;
  const error = (path: Path, text: string): Finding => ({ severity: 'error', path, message: text });
  if (role === 'utility')
    return [error(['target'], `"${name}" is a utility: only other agents and workflows start it`)];
  if ('variables' in target && !target.variables) return [];

  const declared = Object.keys(variables);
  const unknown = (key: string): string => `"${name}" has no variable "${key}"${didYouMean(key, declared)}`;
  const given = Object.entries(vars).flatMap(([key, value = null]) => {
    if (!declared.includes(key)) return error(['vars', key], unknown(key));
    const type = variableType(variables[key] ?? {});
    const fits =
      !type || (value === null && variables[key]?.default === null) || readAs(type, value) !== undefined;
    return fits ? [] : error(['vars', key], `must be ${VARIABLE_TYPE_NAMES[type]}`);
  });
  if (!complete) return given;
  const missing = declared.filter(
    (key) => variables[key] && !('default' in variables[key]) && !Object.hasOwn(vars, key),
  );
  return [
    ...given,
    ...missing.map((key) =>
      error(['vars', key], `"${name}" needs the variable "${key}": give it under "vars"`),
    ),
    ...variablesReadBy(message)
      .filter((key) => !declared.includes(key))
      .map((key) => error(['message'], unknown(key))),
  ];
}
