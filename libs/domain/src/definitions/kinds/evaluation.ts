import { z } from 'zod';
import { LIMITS } from '../../limits';
import { expression, header, json, jsonObject, name, spendCap, timeout } from '../fields';
import { defineKind } from '../kind';
import { type Unchecked, errorIf, expressionAt, type Part, reference, schemaAt, under } from '../parts';
import { orShort, orSingle } from '../shorthand';

export const SCORER_TYPES = [
  'exact',
  'contains',
  'schema',
  'expression',
  'tools',
  'judge',
  'retrieval',
  'groundedness',
] as const;
export type ScorerType = (typeof SCORER_TYPES)[number];

const toolList = orSingle(z.array(z.string().min(1).max(300)));

const caseSchema = z.strictObject({
  input: json.describe("The run's input"),
  expected: json.optional().describe('What the output is compared with'),
  vars: jsonObject.optional().describe("Values for the target's variables"),
  files: z
    .array(z.strictObject({ file: z.uuid(), name: z.string(), mediaType: z.string(), size: z.int() }))
    .optional()
    .describe(
      'Its `run.files`: [those of the run that it was made of, or uploads](files.md#how-long-they-last)',
    ),
  tools: toolList.optional().describe('For the `tools` scorer: those that it must call'),
  source: z.string().optional().describe('For the `retrieval` scorer: the document that it must find'),
});
export type Case = z.infer<typeof caseSchema>;

const scorerSchema = z.strictObject({
  type: z.enum(SCORER_TYPES).describe('What it checks'),
  name: name.optional().describe('Default: its type'),
  threshold: z.number().min(0).max(1).optional().describe('The share of cases that must pass. Default: 1'),
  ignoreCase: z.boolean().optional().describe('For `exact` and `contains`'),
  schema: jsonObject.optional().describe('For `schema`: a JSON Schema'),
  expression: expression
    .optional()
    .describe('For `expression`: a CEL condition on `output`, `expected`, `input` and `vars`'),
  tools: toolList.optional().describe('For `tools`, in cases that list none'),
  rubric: z
    .string()
    .min(1)
    .max(10_000)
    .optional()
    .describe('For `judge`. Default: that it agrees with `expected`'),
});
export type Scorer = z.infer<typeof scorerSchema>;

const OWNERS: Partial<Record<keyof Scorer, ScorerType[]>> = {
  ignoreCase: ['exact', 'contains'],
  schema: ['schema'],
  expression: ['expression'],
  tools: ['tools'],
  rubric: ['judge'],
};

const evaluationSchema = z.strictObject({
  kind: z.literal('evaluation'),
  ...header,
  target: name.describe('The agent or workflow that it runs'),
  scorers: orSingle(
    z
      .array(orShort(scorerSchema, z.string(), (type) => ({ type })))
      .min(1)
      .max(20),
    z.union([z.string(), z.looseObject({})]),
  )
    .optional()
    .describe(
      '[How a case is scored](evaluations.md#scorers). Default: `contains`, or with a golden set, `judge`, `retrieval` and `groundedness`',
    ),
  judge: name
    .optional()
    .describe("The model that judges. Default: the workspace's default model, else the target's"),
  goldenSet: name
    .optional()
    .describe('A collection, whose [accepted items](knowledge.md#golden-sets) follow the cases'),
  concurrency: z
    .int()
    .min(1)
    .max(LIMITS.concurrency)
    .optional()
    .describe(`Cases at once. Default: ${LIMITS.defaultConcurrency}`),
  timeout: timeout.optional().describe('For each case. Default: `10m`'),
  spendUsd: spendCap
    .optional()
    .describe('A cap on its runs and its judge together. A case that it leaves no room for fails'),
  sideEffects: z
    .boolean()
    .optional()
    .describe('[Really make the calls](evaluations.md#side-effects) that are not read-only'),
  approvals: z
    .enum(['approve', 'reject'])
    .optional()
    .describe("How a step's approval is answered. Default: `approve`, or with `sideEffects`, `reject`"),
  stubs: jsonObject.optional().describe('What a call that is not made returns, by tool name or step id'),
  cases: z.array(caseSchema).max(LIMITS.casesPerEvaluation).optional(),
});
export type EvaluationDefinition = z.infer<typeof evaluationSchema>;

function scorerParts(scorer: Unchecked<Scorer>): Part[] {
  const { type } = scorer;
  if (!type) return [];
  return [
    ...Object.entries(OWNERS).flatMap(([field, owners]) =>
      errorIf(field in scorer && !owners.includes(type), [field], `a ${type} scorer has no "${field}"`),
    ),
    ...errorIf(
      (type === 'schema' || type === 'expression') && !(type in scorer),
      [type],
      `"${type}" is required`,
    ),
    ...schemaAt(['schema'], scorer.schema),
    ...expressionAt(['expression'], scorer.expression),
  ];
}

export const evaluation = defineKind(evaluationSchema, (unchecked) => {
  const scorers = unchecked.scorers ?? [];
  const names = scorers.map((scorer) => scorer?.name ?? scorer?.type);
  return [
    ...reference(['target'], 'runnable', unchecked.target),
    ...reference(['judge'], 'model', unchecked.judge, { to: 'chat' }),
    ...reference(['goldenSet'], 'collection', unchecked.goldenSet),
    ...scorers.flatMap((scorer = {}, index) =>
      under(
        ['scorers', index],
        [
          ...scorerParts(scorer),
          ...errorIf(
            names[index] && names.indexOf(names[index]) < index,
            ['name'],
            `another scorer is called "${names[index]}": give this one a "name"`,
          ),
        ],
      ),
    ),
    ...errorIf(
      unchecked.sideEffects && unchecked.approvals === 'approve',
      ['approvals'],
      'with "sideEffects" only a person could approve, so every approval is rejected',
    ),
  ];
});
