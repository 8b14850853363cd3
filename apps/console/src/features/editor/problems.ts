import {
  type Definition,
  formatPath,
  isBranch,
  type Path,
  type PlacedStep,
  placeSteps,
  type Runnable,
  type Step,
} from '@forge/domain';
import { useEffect, useMemo, useState } from 'react';
import { client } from '../../api/client';
import { readError } from '../../api/errors';
import { capitalised } from '../../ui/format';
import { CheckEditedDocument, type CheckEditedQuery } from './editor.generated';

export type Problem = CheckEditedQuery['planDefinitions']['problems'][number];

/** The edit, or the YAML that stands for it. */
export type Source = Runnable | string;

export interface Checked {
  source: Source;
  problems: Problem[];
}

const PAUSE_MS = 400;

function textOfSource(source: Source): string {
  return typeof source === 'string' ? source : JSON.stringify(source);
}

export function isWithin(field: string, path: Path): boolean {
  const prefix = formatPath(path);
  return field === prefix || field.startsWith(`${prefix}.`) || field.startsWith(`${prefix}[`);
}

/** The innermost step that has it. */
export function stepOfProblem(places: PlacedStep<Step>[], { field }: Problem): PlacedStep<Step> | undefined {
  return places.findLast(({ path }) => isWithin(field, path));
}

export function sentenceOf({ message }: Problem): string {
  return capitalised(message);
}

function errorAt(text: string, field: string, message: string): Problem {
  const line = text.split('\n').findIndex((each) => each.startsWith(`${field}:`)) + 1;
  return { severity: 'error', field, line: line || 1, column: 1, message };
}

/**
 * The server runs the validator, since it alone knows what the edit may refer to, and since checking a JSON
 * Schema compiles code, which the page's content security policy forbids.
 */
export async function check(source: Source, saved: Runnable | undefined): Promise<Checked> {
  const text = textOfSource(source);
  const refuse = (field: string, message: string): Problem[] => [errorAt(text, field, message)];
  const ownProblems = ([item, another]: CheckEditedQuery['planDefinitions']['items']): Problem[] => {
    if (!item) return [];
    if (another) return refuse('', 'the editor holds one definition: remove the others');
    if (item.kind !== 'agent' && item.kind !== 'workflow')
      return refuse('kind', 'the editor holds an agent or a workflow');
    // What is there and the same was saved by this editor, whose reply was lost.
    if (!saved)
      return item.action === 'update' ? refuse('name', `"${item.name}" is taken: choose another`) : [];
    return item.name === saved.name
      ? []
      : refuse('name', `the name stays "${saved.name}": duplicate it instead`);
  };
  try {
    const { data } = await client.query({
      query: CheckEditedDocument,
      variables: { text, draft: true },
      fetchPolicy: 'no-cache',
    });
    const { items = [], problems = [] } = data?.planDefinitions ?? {};
    return { source, problems: [...ownProblems(items), ...problems] };
  } catch (error) {
    const { code, message } = readError(error);
    if (code !== 'BAD_INPUT' && code !== 'TOO_LARGE') throw error;
    return {
      source,
      problems: refuse('', code === 'BAD_INPUT' ? 'this holds no agent or workflow' : message),
    };
  }
}

/** Those of any kind of definition. None while it has an error, which comes first. */
export async function warningsOf(document: Definition): Promise<Problem[]> {
  const variables = { text: JSON.stringify(document) };
  const { data } = await client.query({ query: CheckEditedDocument, variables, fetchPolicy: 'no-cache' });
  const { problems = [] } = data?.planDefinitions ?? {};
  return problems.some(({ severity }) => severity === 'error') ? [] : problems;
}

/** Checks whenever typing pauses. */
export function useChecked(
  source: Source,
  saved: Runnable | undefined,
): [Checked | undefined, (checked: Checked) => void] {
  const [checked, setChecked] = useState<Checked>();
  useEffect(() => {
    let current = true;
    const timer = setTimeout(() => {
      // Save checks again, and says so if Forge is out of reach.
      check(source, saved).then(
        (result) => current && setChecked(result),
        () => undefined,
      );
    }, PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [source, saved]);
  return [checked, setChecked];
}

function blankFields(value: unknown, path: Path): string[] {
  if (value === '' || (Array.isArray(value) && value.length === 0)) return [formatPath(path)];
  if (!isBranch(value)) return [];
  return Object.entries(value).flatMap(([key, child]) =>
    blankFields(child, [...path, Array.isArray(value) ? Number(key) : key]),
  );
}

const orderOf = (edited: Runnable): string =>
  placeSteps(edited)
    .map(({ step, path }) => `${step.id} ${path.length}`)
    .join();

/** Until someone tries to save, a field that they have not filled in yet is no fault. */
export function useShownProblems(checked: Checked | undefined, source: Source, strict: boolean): Problem[] {
  // Problems name steps by position, so they are wrong from a move until the next check.
  const outdated =
    typeof source !== 'string' &&
    (typeof checked?.source !== 'object' || orderOf(checked.source) !== orderOf(source));
  return useMemo(() => {
    if (!checked || outdated) return [];
    if (strict || typeof checked.source === 'string') return checked.problems;
    const blank = new Set(blankFields(checked.source, []));
    return checked.problems.filter(({ field }) => !blank.has(field));
  }, [checked, outdated, strict]);
}
