import type { JsonObject } from '../values/json';

/** Such as ` with order: 7`, after its `lead`. Empty if there are none. */
export function fieldsOf(values: JsonObject | undefined, lead: string): string {
  const fields = Object.entries(values ?? {}).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return fields.length > 0 ? lead + fields.join(', ') : '';
}
