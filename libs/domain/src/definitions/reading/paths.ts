import { didYouMean } from '../../values/suggest';
import { variableType } from '../../values/variables';
import type { UncheckedRunnable } from '../kinds/runnable';
import { flatSteps, rulesOfStep } from '../steps';

/** All the fields of a value, or undefined where only a run can tell. */
type Fields = readonly string[] | undefined;

function fieldsOfOutput(unchecked: UncheckedRunnable, id: string): Fields {
  const step = flatSteps(unchecked).find((each) => each.id === id);
  return !step || 'each' in step ? undefined : rulesOfStep(step)?.outputFields?.(step);
}

function fieldsOfEntry(unchecked: UncheckedRunnable, name: string, key: string): Fields {
  switch (name) {
    case 'steps':
      return fieldsOfOutput(unchecked, key);
    case 'approvals':
      return ['by', 'comment', 'values'];
    case 'events':
      return ['url'];
    case 'run':
      return key === 'files' ? undefined : [];
    case 'vars': {
      const type = variableType(unchecked.variables?.[key] ?? {});
      if (type === 'file') return ['file', 'name', 'mediaType', 'size'];
      return type === 'number' || type === 'boolean' ? [] : undefined;
    }
    default:
      return undefined;
  }
}

/** Why a placeholder with this path cannot be filled. */
export function pathFault(
  unchecked: UncheckedRunnable,
  [name = '', key, field]: string[],
): string | undefined {
  if (key === undefined) return undefined;
  if (name === 'visits') return `visits is a number, so it has no "${key}"`;
  const fields = field === undefined ? undefined : fieldsOfEntry(unchecked, name, key);
  if (field === undefined || !fields || fields.includes(field)) return undefined;
  const hint = didYouMean(field, fields) || (fields.length > 0 ? `, only ${fields.join(', ')}` : '');
  return `${name}.${key} has no "${field}"${hint}`;
}
