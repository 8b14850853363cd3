import type { z } from 'zod';
import { parseDuration } from '../../values/duration';
import { formDefaults } from '../../values/form';
import { isJsonObject } from '../../values/json';
import { hasPlaceholder } from '../../values/template';
import {
  type Unchecked,
  errorIf,
  expressionAt,
  needs,
  type Part,
  schemaAt,
  seeing,
  target,
  templates,
  under,
  warningIf,
  withoutSecrets,
} from '../parts';
import { peopleParts } from '../people';
import type { ApprovalOptions, common, heading, Jump } from './common';

type Common = Unchecked<z.infer<z.ZodObject<typeof heading & typeof common>>>;
type Condition = Unchecked<Pick<Jump, 'if' | 'when'>>;

function formParts({ form, onTimeout }: Unchecked<ApprovalOptions>): Part[] {
  if (!isJsonObject(form)) return [];
  const unfilled =
    Array.isArray(form.required) &&
    form.required.some((key) => typeof key === 'string' && !Object.hasOwn(formDefaults(form), key));
  return [
    ...schemaAt(['form'], form),
    ...errorIf(
      !isJsonObject(form.properties),
      ['form'],
      'a form is a JSON Schema: list its fields under "properties"',
    ),
    ...errorIf(
      onTimeout === 'approve' && unfilled,
      ['onTimeout'],
      'a time-out cannot approve a form that has a required field with no default',
    ),
  ];
}

function approvalParts(options: Unchecked<ApprovalOptions>): Part[] {
  const named = new Set(options.approvers);
  const onlyEmails =
    named.size > 0 && [...named].every((person) => person?.includes('@') && !hasPlaceholder(person));
  const { remindEvery, timeout, escalateTo } = options;
  return [
    ...templates(['message'], options.message),
    ...peopleParts(['approvers'], options.approvers),
    ...peopleParts(['escalateTo'], escalateTo),
    ...formParts(options),
    ...warningIf(
      remindEvery && timeout && parseDuration(remindEvery) >= parseDuration(timeout),
      ['remindEvery'],
      'reminds nobody: the time-out comes first',
    ),
    ...target(['onReject'], options.onReject),
    ...target(['onTimeout'], options.onTimeout, ['reject', 'approve']),
    ...needs(options, ['onTimeout', 'escalateTo'], 'timeout'),
    ...errorIf(
      onlyEmails && (options.quorum ?? 1) > named.size,
      ['quorum'],
      `a quorum of ${options.quorum} cannot be reached by the ${named.size} named in "approvers"`,
    ),
  ];
}

function conditionParts(condition: Condition): Part[] {
  return [
    ...errorIf('if' in condition && 'when' in condition, ['when'], 'give "if" or "when", not both'),
    ...expressionAt(['if'], condition.if),
    ...templates(['when'], condition.when),
  ];
}

function isUnconditional(condition: Condition | undefined): boolean {
  return condition !== undefined && !('if' in condition) && !('when' in condition);
}

/** What is tested or saved once the step has its output. */
function afterParts({ stop, goto = [], memory }: Common): Part[] {
  return [
    ...under(['stop'], [...conditionParts(stop ?? {}), ...templates(['reason'], stop?.reason)]),
    ...goto.flatMap((jump = {}, index) =>
      under(
        ['goto', index],
        [
          ...target(['to'], jump.to),
          ...conditionParts(jump),
          ...warningIf(
            [stop, ...goto.slice(0, index)].some(isUnconditional),
            [],
            'never applies: a stop or goto before it has no condition',
          ),
        ],
      ),
    ),
    ...templates(['memory', 'write'], typeof memory === 'object' ? memory.write : undefined),
  ];
}

/** The parts of the fields that every kind of step takes. */
export function commonParts(step: Common): Part[] {
  const { approval, each } = step;
  return [
    ...expressionAt(['if'], step.if),
    ...under(['approval'], typeof approval === 'object' ? approvalParts(approval) : []),
    ...(typeof each === 'string' && !hasPlaceholder(each) ? expressionAt : templates)(['each'], each),
    ...withoutSecrets(['each'], each),
    ...needs(step, ['concurrency', 'onItemError'], 'each'),
    ...target(['onError'], step.onError),
    ...seeing('output', afterParts(step)),
  ];
}
