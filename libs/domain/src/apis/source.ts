import type { ApiDefinition } from '../definitions/kinds/api';
import type { JsonObject } from '../values/json';

/** What the `spec` of an API holds. */
type SpecSource =
  | { from: 'address'; url: string }
  /** Its path from the definition's own file. */
  | { from: 'file'; path: string }
  | { from: 'definition'; document: JsonObject | string };

export function sourceOfSpec(spec: ApiDefinition['spec']): SpecSource {
  const text = typeof spec === 'string' ? spec.trim() : '{';
  if (/^\{|\n/.test(text)) return { from: 'definition', document: spec };
  return /^https?:\/\//i.test(text) ? { from: 'address', url: text } : { from: 'file', path: text };
}

/** The name under which a file that `holder` names is sent along with it. */
export function pathBeside(holder: string, path: string): string {
  const isAbsolute = /^([a-z]:)?[/\\]/i.test(path);
  const names = [...(isAbsolute ? [] : holder.split(/[/\\]/).slice(0, -1)), ...path.split(/[/\\]/)];
  const kept: string[] = [];
  for (const name of names.filter((each) => each !== '.')) {
    if (name === '..' && kept.at(-1) && kept.at(-1) !== '..') kept.pop();
    else kept.push(name);
  }
  return kept.join('/');
}
