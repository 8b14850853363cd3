import { ForgeError } from '../errors';
import { didYouMean } from '../values/suggest';
import { firstLine, toText } from '../values/text';
import { FAILURE_STATES, type RunFilter, timeRangeOf } from './filter';
import { readLabels } from './labels';
import { RUN_STATUSES, RUN_TRIGGERS } from './statuses';

/** A filter in an address, such as `?of=refund&status=failed,rejected&label.order=1001&q=late`. */
export type FilterParams = Record<string, string | undefined>;

export const LABEL_PARAM = 'label.';
const TEXTS = [
  'of',
  'since',
  'until',
  'error',
  'step',
  'cause',
  'conversationId',
  'issueId',
  'threadId',
  'parentId',
] as const;
const NAMES: string[] = [...TEXTS, 'q', 'status', 'failure', 'trigger', 'version', 'nested', 'topLevel'];

export function isFilterParam(name: string): boolean {
  return NAMES.includes(name) || name.startsWith(LABEL_PARAM);
}

export function paramsOfFilter({ search, labels, ...rest }: RunFilter): Record<string, string> {
  const named = Object.entries(labels ?? {}).map(
    ([name, value]) => [LABEL_PARAM + name, toText(value)] as const,
  );
  return Object.fromEntries(
    [...Object.entries({ ...rest, q: search }), ...named]
      .map(([name, value]): [string, string] => [name, value === false ? '' : String(value ?? '')])
      .filter(([name, value]) => value !== '' && isFilterParam(name)),
  );
}

export function pathOfRuns(filter: RunFilter, page: string = '/runs'): string {
  const pairs = Object.entries(paramsOfFilter(filter)).map((pair) =>
    pair.map((text) => encodeURIComponent(text.toWellFormed())).join('='),
  );
  return pairs.length > 0 ? `${page}?${pairs.join('&')}` : page;
}

function refuse(field: string, message: string): never {
  throw new ForgeError('BAD_INPUT', message, { field });
}

/** It refuses what it does not know, as leaving that out would pick more runs than were asked for. */
export function filterOfParams(params: FilterParams): RunFilter {
  const given = Object.entries(params).filter((entry): entry is [string, string] => Boolean(entry[1]));
  for (const [name] of given)
    if (!isFilterParam(name))
      refuse(name, `There is no filter "${firstLine(name, 80)}"${didYouMean(name, NAMES) || '.'}`);
  const anyOf = <T extends string>(name: string, choices: readonly T[]): T[] | undefined =>
    params[name]
      ? params[name]
          .split(',')
          .map(
            (text) =>
              choices.find((each) => each === text.trim()) ??
              refuse(name, `The filter "${name}" takes ${choices.join(', ')}.`),
          )
      : undefined;
  const isOn = (name: string): true | undefined =>
    anyOf(name, ['true', 'false'])?.includes('true') || undefined;
  const labels = given.flatMap(([name, value]) =>
    name.startsWith(LABEL_PARAM) ? [[name.slice(LABEL_PARAM.length), value] as const] : [],
  );
  if (params.version && !/^\d{1,9}$/.test(params.version)) refuse('version', 'A version is a whole number.');
  const filter: RunFilter = {
    ...Object.fromEntries(TEXTS.map((name) => [name, params[name] || undefined])),
    search: params.q || undefined,
    labels: labels.length > 0 ? readLabels(Object.fromEntries(labels)) : undefined,
    status: anyOf('status', RUN_STATUSES),
    failure: anyOf('failure', FAILURE_STATES),
    trigger: anyOf('trigger', RUN_TRIGGERS),
    version: params.version ? Number(params.version) : undefined,
    nested: isOn('nested'),
    topLevel: isOn('topLevel'),
  };
  timeRangeOf(filter);
  return filter;
}
