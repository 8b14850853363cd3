import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { canonicalJson } from '../values/json';
import type { Definition } from './kinds';
import { asOwnStepPath } from './steps';
import { toYaml } from './write';

/** Past this many changed lines, finding the shortest diff costs more than it tells. */
const MAX_EDITS = 2000;

/** Variables, branches and a form's fields are shown in their order, and a model writes a schema's properties in theirs. */
function hasMeaningfulOrder(wholePath: string[]): boolean {
  const path = asOwnStepPath(wholePath);
  if (path[0] === 'steps' && path.length === 3 && path[2] === 'parallel') return true;
  const inSchema = path[2] === 'schema' || (path[2] === 'approval' && path[3] === 'form');
  return path.join() === 'variables' || (inSchema && path.at(-1) === 'properties');
}

export function sameDefinition(a: Definition, b: Definition): boolean {
  return canonicalJson(a, hasMeaningfulOrder) === canonicalJson(b, hasMeaningfulOrder);
}

function replacement(from: string, to: string, before: string, after: string): string {
  const marked = (sign: string, text: string): string[] =>
    text
      .split('\n')
      .slice(0, -1)
      .map((line) => sign + line);
  const [removed, added] = [marked('-', before), marked('+', after)];
  const hunk = `@@ -${Math.min(1, removed.length)},${removed.length} +1,${added.length} @@`;
  return [`--- ${from}`, `+++ ${to}`, hunk, ...removed, ...added, ''].join('\n');
}

/** A unified diff of the two as YAML. Empty when they are the same. */
export function diffDefinitions(before: Definition | null, after: Definition): string {
  if (before && sameDefinition(before, after)) return '';
  const [from, to] = [before ? `${before.kind}/${before.name}` : '/dev/null', `${after.kind}/${after.name}`];
  return diffTexts(from, to, before ? toYaml([before]) : '', toYaml([after]));
}

/** A unified diff of two files, which `from` and `to` name. */
export function diffTexts(from: string, to: string, old: string, next: string): string {
  const options = { context: 3, maxEditLength: MAX_EDITS, headerOptions: FILE_HEADERS_ONLY };
  return (
    createTwoFilesPatch(from, to, old, next, undefined, undefined, options) ??
    replacement(from, to, old, next)
  );
}
