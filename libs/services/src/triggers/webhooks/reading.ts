import {
  emptyScope,
  fillText,
  fillValue,
  holds,
  isFileValue,
  isJsonObject,
  type Json,
  type JsonObject,
  parseDuration,
  type PinnedSet,
  readableHeaders,
  readAs,
  resolveVariables,
  type Runnable,
  type Scope,
  toText,
  ValueError,
  variableType,
  withLoneFile,
} from '@forge/domain';
import type { GivenFile } from '../../files/given';
import { asBadInput, declaredVariables, requireValue } from '../../runs/compose';
import { configOfTrigger } from '../configs';
import type { Trigger } from '../trigger';
import { variablesFor } from '../trigger-run';
import { type RepeatKey, repeatKeyOf } from './repeats';

export interface Content {
  body: Json;
  query: JsonObject;
  /** The uploads whose values are in `body`. */
  files?: GivenFile[];
}

export interface Reading {
  vars: JsonObject;
  input: Json;
  files?: GivenFile[];
  dedupe: RepeatKey[];
}

/** A field that is null was not given. */
function givenBy({ body, query, files }: Content, target: Runnable): JsonObject {
  // The fields of a file that is the whole body are not the sender's.
  const sent = isJsonObject(body) && !(files && isFileValue(body)) ? body : {};
  const given = {
    ...query,
    ...Object.fromEntries(Object.entries(sent).filter(([, value]) => value !== null)),
  };
  const uploads = files?.map(({ value }) => value) ?? [];
  return { ...given, ...withLoneFile(target.variables, declaredVariables(target, given), uploads) };
}

/** What a delivery asks for, or undefined if the filter drops it. Throws BAD_INPUT. */
export function readDelivery(
  webhook: Trigger<'webhook'>,
  pinned: PinnedSet,
  content: Content,
  sentHeaders: Record<string, string>,
): Reading | undefined {
  const { filter, message, dedupe, vars: defaults } = webhook.document;
  const { body } = content;
  const target = pinned.byId(webhook.target.id);
  const config = configOfTrigger(webhook, pinned);
  const { variables = {} } = target;
  const given = givenBy(content, target);
  requireValue(body, 'body');

  // The filter comes first, as what it drops need not have the variables.
  const declared = Object.entries(variables).flatMap(([name, { default: value }]) =>
    value === undefined ? [] : [[name, value] as const],
  );
  const typed = Object.entries({ ...defaults, ...given }).map(([name, value]): [string, Json] => {
    const type = Object.hasOwn(variables, name) && variableType(variables[name] ?? {});
    return [name, type ? (readAs(type, value) ?? value) : value];
  });
  const unchecked = Object.fromEntries([...declared, ...typed]);
  const headers = readableHeaders(sentHeaders, [filter, message, dedupe?.key]);
  if (
    filter !== undefined &&
    !asBadInput('filter', () => holds(filter, { ...emptyScope(unchecked, body), headers, config }))
  )
    return undefined;

  const vars = variablesFor(webhook, target, given);
  // A template reads them as it does a variable, so one that is declared with that name wins.
  const scope = {
    ...emptyScope({ ...unchecked, headers, ...resolveVariables(target.variables, vars) }, body),
    config,
  };
  const key = dedupe && dedupeKey(dedupe.key, scope);
  return {
    vars,
    files: content.files,
    input: message ? asBadInput('message', () => fillValue(message, scope)) : body,
    dedupe: dedupe && key ? [repeatKeyOf('dedupe', key, parseDuration(dedupe.window))] : [],
  };
}

/** None if a part of it is missing, null or empty, which would make all such deliveries one. */
function dedupeKey(template: string, scope: Scope): string | undefined {
  try {
    return fillText(template, scope, (value) => {
      if (value === null || value === '') throw new ValueError('A part of the key is empty');
      return toText(value);
    });
  } catch (error) {
    if (error instanceof ValueError) return undefined;
    throw error;
  }
}
