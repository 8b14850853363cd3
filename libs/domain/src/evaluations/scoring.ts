import type { Case, EvaluationDefinition, Scorer, ScorerType } from '../definitions/kinds';
import { decimalMarkOf, withPoint } from '../values/decimal';
import type { Passage } from '../knowledge/passages';
import { compareNumbers, isNumber, isNumeral } from '../values/exact-number';
import { holds } from '../values/expression';
import { canonicalJson, type Json } from '../values/json';
import { schemaProblems } from '../values/json-schema';
import { structureReader } from '../values/json-text';
import { emptyScope } from '../values/scope';
import { firstLine, toText } from '../values/text';
import { ValueError } from '../values/value-error';
import { isJudged } from './names';

/** A golden set's case also knows the passage that it was written from. */
export type ScoredCase = Case & { passage?: string };

/** What a case's run did. */
export interface Observed {
  output: Json;
  tools: string[];
  passages: Passage[];
}

export interface Mark {
  passed: boolean;
  reason?: string;
}

export interface CaseScore extends Mark {
  scorer: string;
  modelLabelled: boolean;
}

export interface Score {
  scorer: string;
  /** The share of all the cases that passed. */
  value: number;
  threshold: number;
  passed: boolean;
  modelLabelled: boolean;
}

/** Rounded down, so that a score just short of its threshold never reads as having reached it. */
export function formatShare(share: number): string {
  return `${Math.floor(share * 1000 + 1e-9) / 10}%`;
}

export function nameOfScorer({ name, type }: Scorer): string {
  return name ?? type;
}

export function scorersOf({
  scorers,
  goldenSet,
}: Pick<EvaluationDefinition, 'scorers' | 'goldenSet'>): Scorer[] {
  const usual: ScorerType[] = goldenSet ? ['judge', 'retrieval', 'groundedness'] : ['contains'];
  return scorers ?? usual.map((type) => ({ type }));
}

/** The field that a case must have for this scorer, if it lacks it. An empty one would pass whatever came out. */
export function missingFor({ type, tools, rubric }: Scorer, given: ScoredCase): keyof Case | undefined {
  const compares = type === 'exact' || type === 'contains' || (type === 'judge' && !rubric);
  if (compares && toText(given.expected ?? '').trim() === '') return 'expected';
  if (type === 'tools' && !tools && !given.tools) return 'tools';
  return type === 'retrieval' && !given.source ? 'source' : undefined;
}

function structureOf(value: Json): Json {
  return structureReader()(value);
}

/** Line ends and composed letters differ between a file and a model, and nobody means them to count. */
function comparable(value: Json, { ignoreCase }: Scorer): string {
  const text = toText(value).replace(/\r\n?/g, '\n').normalize().trim();
  return ignoreCase ? text.toLowerCase() : text;
}

/** If one is a number, the other may be text that spells it, as `12.50` does 12.5. */
function isSameNumber(...pair: [Json, Json]): boolean {
  const [a, b] = pair.map((value) => toText(value).trim()) as [string, string];
  return pair.some(isNumber) && isNumeral(a) && isNumeral(b) && compareNumbers(a, b) === 0;
}

function mark(passed: boolean, reason: string): Mark {
  return passed ? { passed } : { passed, reason };
}

type Rule = (scorer: Scorer, given: ScoredCase, seen: Observed) => Mark;

const RULES: Record<Exclude<ScorerType, 'judge' | 'groundedness'>, Rule> = {
  exact(scorer, { expected = '' }, { output }) {
    const [wanted, got] = [expected, output]
      .map(structureOf)
      .map((value) => comparable(typeof value === 'string' ? value : canonicalJson(value), scorer));
    return mark(
      wanted === got || isSameNumber(expected, output),
      `The output is not ${firstLine(toText(expected))}`,
    );
  },
  contains: (scorer, { expected = '' }, { output }) =>
    mark(
      comparable(output, scorer).includes(comparable(expected, scorer)),
      `The output does not contain ${firstLine(toText(expected))}`,
    ),
  schema({ schema = {} }, _given, { output }) {
    const problems = schemaProblems(schema, structureOf(output));
    return mark(problems.length === 0, problems.join('; '));
  },
  expression({ expression = '' }, { input, vars = {}, expected = null }, { output }) {
    const scope = {
      ...emptyScope(vars, input),
      output: structureOf(output),
      expected: structureOf(expected),
    };
    return mark(holds(expression, scope), `${firstLine(expression)} is false`);
  },
  tools(scorer, given, { tools }) {
    const wanted = given.tools ?? scorer.tools ?? [];
    if (wanted.length === 0) return mark(tools.length === 0, `It called ${tools.join(', ')}`);
    const missed = wanted.filter((name) => !tools.includes(name));
    return mark(missed.length === 0, `It did not call ${missed.join(', ')}`);
  },
  retrieval(_scorer, { source, passage }, { passages }) {
    const found = passages.filter(({ document }) => document === source);
    if (found.length === 0) return mark(false, `It found nothing in ${source}`);
    const hit = passage === undefined || found.some(({ text }) => text === passage);
    return mark(hit, `It found other passages of ${source}, but not the one that answers`);
  },
};

/** An expected 1,5 is 1.5, unless the output writes it with a comma too. */
function spelledLike(output: Json, given: ScoredCase): ScoredCase {
  const { expected } = given;
  if (typeof expected !== 'string' || !expected.includes(',') || decimalMarkOf(expected) !== ',')
    return given;
  return toText(output).includes(expected) ? given : { ...given, expected: withPoint(expected, ',') };
}

/** Undefined for a scorer that needs a model. */
export function markByRule(scorer: Scorer, given: ScoredCase, seen: Observed): Mark | undefined {
  if (isJudged(scorer.type)) return undefined;
  try {
    return RULES[scorer.type](scorer, spelledLike(seen.output, given), seen);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return mark(false, error.message);
  }
}

/** `passes` counts, by scorer, the cases that passed it. One that erred or never ran passed none. */
export function scoresOf(scorers: Scorer[], passes: ReadonlyMap<string, number>, cases: number): Score[] {
  return scorers.map((scorer) => {
    const { threshold = 1, type } = scorer;
    const value = (passes.get(nameOfScorer(scorer)) ?? 0) / cases;
    return {
      scorer: nameOfScorer(scorer),
      value,
      threshold,
      passed: value >= threshold,
      modelLabelled: isJudged(type),
    };
  });
}
