import { type Variable, variableType } from '@forge/domain';
import type { Field } from '../../ui/field-values';

export function variableFields(variables: Record<string, Variable> = {}): Field[] {
  return Object.entries(variables).map(([name, variable]) => ({
    name,
    type: variableType(variable) ?? 'string',
    description: variable.description,
    required: variable.default === undefined,
    value: variable.default,
  }));
}
