import { z } from 'zod';
import { LIMITS } from '../../limits';
import { isLabelName, LABEL_NAME_HINT } from '../../runs/labels';
import { isFileValue } from '../../values/files';
import { SCOPE_NAMES } from '../../values/scope';
import { readAs, type Variable, VARIABLE_TYPE_NAMES, VARIABLE_TYPES } from '../../values/variables';
import { header, identifier, json, name, RESERVED_NAME, spendCap, template, timeout, word } from '../fields';
import { modelParams } from '../model-params';
import { notifyList, notifyParts } from '../notify-list';
import { type Unchecked, errorIf, type Part, reference, templates, under, withoutSecrets } from '../parts';
import { peopleParts, starters } from '../people';
import { orShort } from '../shorthand';
import { type Step, stepList } from '../steps';
import { partsOfSteps } from '../steps/placed-parts';
import { membership, sharing, sharingParts } from './sharing';

const variableSchema = z.strictObject({
  description: z.string().max(4000).optional().describe('Shown to whoever starts a run'),
  type: z
    .enum(VARIABLE_TYPES)
    .optional()
    .describe(
      'What a value given as text is read as. Default: the type of `default`. A `file` is [uploaded](files.md)',
    ),
  default: json.optional().describe('Without one, the variable is required'),
});

const variable = orShort(
  variableSchema,
  z.union([z.null(), z.string(), z.number(), z.boolean(), z.array(z.unknown())]),
  (value) => (value === null ? {} : { default: value }),
);

const RESERVED_VARIABLES: string[] = SCOPE_NAMES;

export const finalSteps = stepList
  .optional()
  .describe('[Steps that run after any ending](blocks.md#finally), and read `run.status` and `error`');

/** The fields that agents and workflows share. */
export const runnable = {
  ...header,
  role: z
    .enum(['user', 'utility'])
    .optional()
    .describe('Default: `user`. Only other agents and workflows start a `utility`'),
  model: name.optional().describe("Default: the [workspace's default model](models.md#defaults)"),
  params: modelParams.optional(),
  variables: z.record(identifier, variable).optional(),
  labels: z
    .record(z.string(), word)
    .optional()
    .describe('What its runs are found by: templates that read variables and the input'),
  limits: z
    .strictObject({
      maxSteps: z
        .int()
        .min(1)
        .max(LIMITS.maxSteps)
        .optional()
        .describe(
          `Visits of steps in one run. Default: ${LIMITS.defaultMaxSteps}, or twice the number of steps if that is more`,
        ),
      maxTurns: z
        .int()
        .min(1)
        .max(LIMITS.maxTurns)
        .optional()
        .describe(`Model calls in one step's tool loop. Default: ${LIMITS.defaultMaxTurns}`),
      timeout: timeout.optional().describe('For the whole run'),
      staleAfter: timeout
        .optional()
        .describe("How long [an issue's run may be silent](issues.md#the-stale-watchdog). Default: `30m`"),
      spendUsd: spendCap.optional().describe('A [hard cap](runs.md#cost) on the cost of one run'),
      concurrency: z
        .int()
        .min(1)
        .max(10_000)
        .optional()
        .describe('Its top-level runs under way at once. [Others queue](../operating/load.md#load)'),
    })
    .optional(),
  memoryKey: template
    .optional()
    .describe('A template over the variables and `input`. Each value has its own memory and last run'),
  notify: notifyList
    .optional()
    .describe('[Who hears](notifications.md#notification-lists) when a run fails, waits or finishes'),
  runnableBy: starters
    .optional()
    .describe('[Who may start it](../operating/groups.md#who-may-run). Default: every member who sees it'),
  ...membership,
  ...sharing,
};

export type UncheckedRunnable = Unchecked<
  z.infer<z.ZodObject<typeof runnable>> & Record<'steps' | 'finally', Step[]>
>;

/** What must be known of it to start it. */
export type Callee = Pick<UncheckedRunnable, 'name' | 'role' | 'variables'>;

function variableParts(key: string, { type, default: fallback = null }: Unchecked<Variable> = {}): Part[] {
  return [
    ...errorIf(
      RESERVED_VARIABLES.includes(key),
      [],
      `"${key}" is reserved: {{${key}}} already has a meaning`,
    ),
    ...errorIf(
      type && fallback !== null && readAs(type, fallback) === undefined,
      ['default'],
      `the default must be ${type && VARIABLE_TYPE_NAMES[type]}`,
    ),
    ...errorIf(
      type === 'file' && isFileValue(fallback),
      ['default'],
      'a file is given to each run: its only default is null',
    ),
    ...withoutSecrets([], { default: fallback }),
  ];
}

function labelParts({ labels = {} }: UncheckedRunnable): Part[] {
  const entries = Object.entries(labels);
  return [
    ...errorIf(entries.length > LIMITS.labels, ['labels'], `write at most ${LIMITS.labels} labels`),
    ...entries.flatMap(([key, text]) => [
      ...errorIf(!isLabelName(key), ['labels', key], LABEL_NAME_HINT),
      ...templates(['labels', key], text),
    ]),
  ];
}

export function runnableParts(unchecked: UncheckedRunnable): Part[] {
  return [
    ...errorIf(
      unchecked.name?.toLowerCase() === RESERVED_NAME,
      ['name'],
      `the name "${RESERVED_NAME}" is reserved`,
    ),
    ...reference(['model'], 'model', unchecked.model, { to: 'chat' }),
    ...templates(['memoryKey'], unchecked.memoryKey),
    ...labelParts(unchecked),
    ...notifyParts(unchecked),
    ...peopleParts(['runnableBy'], unchecked.runnableBy),
    ...sharingParts(unchecked),
    ...Object.entries(unchecked.variables ?? {}).flatMap(([key, value]) =>
      under(['variables', key], variableParts(key, value)),
    ),
    ...partsOfSteps(unchecked),
  ];
}
