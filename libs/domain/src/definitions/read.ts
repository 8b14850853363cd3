import { LIMITS } from '../limits';
import { describeType, isJsonObject } from '../values/json';
import { DEFINITION_KINDS, type UncheckedDefinition, definitionKinds, namespaceOf } from './kinds';
import type { Finding, Path } from './parts';
import { type Located, type LocatedUnchecked, type Problem, problemAt, type SourceFile } from './problems';
import { readDocuments, type SourceDocument } from './reading/documents';
import { checkMeaning } from './reading/meaning';
import { notOneOf } from './reading/messages';
import { readShape } from './reading/shape';
import { checkReferences, type KnownNames } from './references';

export interface ReadResult {
  /** Those with no error of their own. */
  definitions: Located[];
  /** Those and the invalid ones. Give these to `checkReferences`, so that one error hides no other. */
  all: LocatedUnchecked[];
  problems: Problem[];
}

function failure(path: Path, message: string): Finding {
  return { severity: 'error', path, message };
}

function readUnchecked({ value }: SourceDocument): { unchecked?: UncheckedDefinition; findings: Finding[] } {
  if (!isJsonObject(value)) {
    return {
      findings: [failure([], `expected a definition with "kind" and "name", not ${describeType(value)}`)],
    };
  }
  const written = typeof value.kind === 'string' ? value.kind.toLowerCase().replace(/[-_ ]/g, '') : undefined;
  const kind = DEFINITION_KINDS.find((candidate) => candidate.toLowerCase() === written);
  if (!kind && (value.openapi ?? value.swagger))
    return {
      findings: [failure([], 'this describes an API: name it under "spec" in a definition of kind api')],
    };
  if (!kind) {
    const required = `"kind" is required: one of ${DEFINITION_KINDS.join(', ')}`;
    return {
      findings: [failure(['kind'], 'kind' in value ? notOneOf(value.kind, DEFINITION_KINDS) : required)],
    };
  }
  // Editors find the JSON Schema through `$schema`, which is no part of the definition.
  const fields = Object.fromEntries(Object.entries(value).filter(([key]) => key !== '$schema'));
  const shape = readShape(definitionKinds[kind].schema, { ...fields, kind });
  const unchecked = shape.unchecked as UncheckedDefinition;
  return { unchecked, findings: [...shape.findings, ...checkMeaning(unchecked)] };
}

function nameClash(located: LocatedUnchecked, taken: Map<string, LocatedUnchecked>): Finding[] {
  const { kind, name } = located.definition;
  const key = `${namespaceOf(kind)}/${name}`;
  const first = taken.get(key);
  if (name === undefined || !first) {
    taken.set(key, located);
    return [];
  }
  const where = `${first.file}:${first.locate(['name']).line}`;
  return [failure(['name'], `the ${first.definition.kind} at ${where} already has the name "${name}"`)];
}

function inReadingOrder(files: SourceFile[], problems: Problem[]): Problem[] {
  const order = new Map(files.map((file, index) => [file.path, index]));
  const rank = (problem: Problem): number => order.get(problem.file) ?? 0;
  return problems.toSorted((a, b) => rank(a) - rank(b) || a.line - b.line || a.column - b.column);
}

/** Reads YAML or JSON files, finding every problem that does not depend on what else exists. */
export function readDefinitions(files: SourceFile[]): ReadResult {
  const read = files.map(readDocuments);
  const documents = read.flatMap((file) => file.documents);
  const problems = read.map((file) => file.problems);
  const definitions: Located[] = [];
  const all: LocatedUnchecked[] = [];

  const excess = documents[LIMITS.definitionsPerApply];
  if (excess) {
    const message = `more than the limit of ${LIMITS.definitionsPerApply} definitions at once`;
    return { definitions, all, problems: [problemAt(excess, failure([], message))] };
  }

  const taken = new Map<string, LocatedUnchecked>();
  for (const document of documents) {
    const { unchecked, findings } = readUnchecked(document);
    const located = unchecked && { definition: unchecked, file: document.file, locate: document.locate };
    const explained = new Set(
      document.problems.filter(({ severity }) => severity === 'error').map(({ field }) => field),
    );
    const own = [...findings, ...(located ? nameClash(located, taken) : [])]
      .map((finding) => problemAt(document, finding))
      .filter((problem) => !explained.has(problem.field))
      .concat(document.problems);
    problems.push(own);
    if (!located) continue;
    all.push(located);
    if (own.every((problem) => problem.severity === 'warning')) definitions.push(located as Located);
  }
  return { definitions, all, problems: inReadingOrder(files, problems.flat()) };
}

/** `readDefinitions` and `checkReferences` together. */
export function validateDefinitions(files: SourceFile[], known?: KnownNames): ReadResult {
  const result = readDefinitions(files);
  const problems = [...result.problems, ...checkReferences(result.all, known)];
  return { ...result, problems: inReadingOrder(files, problems) };
}
