import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { Document, visit } from 'yaml';
import { canonicalJson } from '../values/json';
import { type Definition, definitionKinds } from './kinds';
import { readShape } from './reading/shape';

/** Past this many changed lines, finding the shortest diff costs more than it tells. */
const MAX_EDITS = 2000;

function documentOf(definition: Definition): string {
  const { draft, findings } = readShape(definitionKinds[definition.kind].schema, definition);
  // A version stored under older rules is still written out whole.
  const document = new Document(findings.length === 0 ? draft : definition, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, scalar) {
      // As a bare key, this would be read as a merge.
      if (scalar.value === '<<') scalar.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0 });
}

/** The definitions as one file that `readDefinitions` takes, with fields in their usual order. */
export function toYaml(definitions: Definition[]): string {
  return definitions.map(documentOf).join('---\n');
}

/** Variables are asked for in their order, and a model writes a schema's properties in theirs. */
function hasMeaningfulOrder(path: string[]): boolean {
  return path.join() === 'variables' || (path[2] === 'schema' && path.at(-1) === 'properties');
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
  return diffTexts(from, to, before ? documentOf(before) : '', documentOf(after));
}

/** A unified diff of two files, which `from` and `to` name. */
export function diffTexts(from: string, to: string, old: string, next: string): string {
  const options = { context: 3, maxEditLength: MAX_EDITS, headerOptions: FILE_HEADERS_ONLY };
  return (
    createTwoFilesPatch(from, to, old, next, undefined, undefined, options) ??
    replacement(from, to, old, next)
  );
}
