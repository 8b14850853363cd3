import { Document, visit } from 'yaml';
import { EXACT_NUMBER_TAG } from '../values/yaml-tags';
import { type Definition, definitionKinds } from './kinds';
import { readShape } from './reading/shape';

function documentOf(definition: Definition): string {
  const { unchecked, findings } = readShape(definitionKinds[definition.kind].schema, definition);
  // A version stored under older rules is still written out whole.
  const document = new Document(findings.length === 0 ? unchecked : definition, {
    aliasDuplicateObjects: false,
    customTags: [EXACT_NUMBER_TAG],
  });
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
