import {
  fillText,
  fillValue,
  holds,
  isJsonObject,
  type Json,
  type JsonObject,
  parseDuration,
  resolveVariables,
  type Runnable,
} from '@forge/domain';
import { asBadInput, emptyScope, requireValue } from '../../runs/draft';
import type { Trigger } from '../trigger';
import { variablesFor } from '../trigger-run';
import { type RepeatKey, repeatKeyOf } from './repeats';

export interface Content {
  body: Json;
  query: JsonObject;
}

export interface Reading {
  vars: JsonObject;
  input: Json;
  dedupe: RepeatKey[];
}

/** A field that is null was not given. */
function givenBy({ body, query }: Content): JsonObject {
  const fields = Object.entries(isJsonObject(body) ? body : {}).filter(([, value]) => value !== null);
  return { ...query, ...Object.fromEntries(fields) };
}

/** What a delivery asks for, or undefined if the filter drops it. Throws BAD_INPUT. */
export function readDelivery(
  webhook: Trigger<'webhook'>,
  target: Runnable,
  content: Content,
): Reading | undefined {
  const { filter, message, dedupe, vars: defaults } = webhook.document;
  const { body } = content;
  const given = givenBy(content);
  requireValue(body, 'body');

  // The filter comes first, as what it drops need not have the variables.
  const declared = Object.entries(target.variables ?? {}).flatMap(([name, { default: value }]) =>
    value === undefined ? [] : [[name, value] as const],
  );
  const unchecked = { ...Object.fromEntries(declared), ...defaults, ...given };
  if (filter !== undefined && !asBadInput('filter', () => holds(filter, emptyScope(unchecked, body))))
    return undefined;

  const vars = resolveVariables(target.variables, variablesFor(webhook, target, given));
  const scope = emptyScope({ ...unchecked, ...vars }, body);
  const key = dedupe && asBadInput('dedupe', () => fillText(dedupe.key, scope));
  return {
    vars,
    input: message ? asBadInput('message', () => fillValue(message, scope)) : body,
    // An empty key would make all the deliveries that lack it one.
    dedupe: dedupe && key ? [repeatKeyOf('dedupe', key, parseDuration(dedupe.window))] : [],
  };
}
