import { checkValue, fillValue, type JsonObject, type Scope } from '@forge/domain';

export function fillObject(source: JsonObject | undefined, scope: Scope): JsonObject {
  const filled = fillValue(source ?? {}, scope) as JsonObject;
  checkValue(filled, 'What the step sends');
  return filled;
}
