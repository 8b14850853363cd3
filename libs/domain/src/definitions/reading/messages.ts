import { z } from 'zod';
import { describeType } from '../../values/json';
import { didYouMean } from '../../values/suggest';

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping of fields',
  record: 'a mapping',
};

function expectation(schema: z.core.$ZodType): string {
  if (schema instanceof z.ZodLiteral) return `"${String(schema.value)}"`;
  return TYPE_NAMES[schema._zod.def.type] ?? 'a value';
}

function mismatch(expected: string, input: unknown): string {
  if (input === null) return `has no value: expected ${expected}`;
  const hint = expected === 'text' && typeof input !== 'object' ? ': put it in quotes' : '';
  return `expected ${expected}, not ${describeType(input)}${hint}`;
}

export function notOneOf(input: unknown, allowed: readonly string[]): string {
  const hint = typeof input === 'string' ? didYouMean(input, allowed) : '';
  return `${JSON.stringify(input)} is not one of ${allowed.join(', ')}${hint}`;
}

/** Words for the faults to which a field's schema gives none of its own. */
export function messageFor(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return mismatch(TYPE_NAMES[issue.expected] ?? issue.expected, issue.input);
    case 'invalid_value':
      return notOneOf(issue.input, issue.values.map(String));
    case 'invalid_union': {
      if (!(issue.inst instanceof z.ZodUnion)) return undefined;
      const { options } = issue.inst;
      const words = options.flatMap((option) => (option instanceof z.ZodLiteral ? String(option.value) : []));
      const hint = typeof issue.input === 'string' ? didYouMean(issue.input, words) : '';
      return mismatch([...new Set(options.map(expectation))].join(', or '), issue.input) + hint;
    }
    case 'too_small':
      if (issue.origin === 'string' || issue.origin === 'array') return 'cannot be empty';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big': {
      const unit = issue.origin === 'string' ? ' characters' : issue.origin === 'array' ? ' items' : '';
      return `is over the limit of ${issue.maximum}${unit}`;
    }
    default:
      return undefined;
  }
}
