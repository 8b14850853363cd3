import { z } from 'zod';
import { messageOf } from '../errors';
import { LIMITS } from '../limits';
import { DURATION_HINT, DURATION_PATTERN, parseDuration } from '../values/duration';
import type { Json } from '../values/json';
import { orShort, orSingle } from './shorthand';

/** Where nothing has been typed or chosen, how to spell it is beside the point. */
const spelling = (advice: string): { error: (issue: { input: unknown }) => string } => ({
  error: ({ input }) => (input === '' ? 'cannot be empty' : advice),
});

export const name = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, spelling('use up to 64 letters, digits, hyphens, dots or underscores'));

/** Has no dot, so that a template can follow it with a path. */
export const identifier = z
  .string()
  .regex(
    /^(?!__proto__$)[A-Za-z0-9_][\w-]{0,63}$/,
    spelling('use up to 64 letters, digits, hyphens or underscores'),
  );

export const duration = z
  .string(DURATION_HINT)
  .regex(DURATION_PATTERN, { error: DURATION_HINT, abort: true })
  .superRefine((text, context) => {
    try {
      parseDuration(text);
    } catch (error) {
      context.addIssue(messageOf(error));
    }
  });

export const timeout = duration.refine((text) => /[1-9]/.test(text), 'a time-out must be longer than zero');

export const toolName = z.string().regex(/^[^/\s]+\/\S.*$/, spelling('write server/tool'));
export const toolNames = orSingle(z.array(toolName));
export const names = orSingle(z.array(name));

/** Any value that a file can hold. `z.json()` would refuse an exact number. */
export const json = z.unknown() as z.ZodType<Json, Json>;
export const jsonObject = z.record(z.string(), json);
export const template = z.string();
export const expression = orShort(z.string().min(1), z.boolean(), String);
export const spendCap = z.number().positive().max(LIMITS.spendCapUsd);
export const wholeSecret = z.strictObject({ secret: name });
export const secretRef = wholeSecret.extend({ prefix: z.string().optional() });

/** Text that YAML would read as something else unless quoted, such as a port. */
export const word = orShort(z.string(), z.union([z.int(), z.boolean()]), String);

export const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'this is not a valid header name');

export const email = orShort(z.email('write an email address'), z.email(), (text) => text.toLowerCase());

export const header = {
  name: name.describe(
    'Up to 64 letters, digits, hyphens, dots and underscores. Agents and workflows share one name space. `forge` is reserved',
  ),
  title: z.string().max(200).optional().describe('A name for people to read'),
  description: z.string().max(4000).optional().describe('What it is for, which is shown to people'),
};

export const RESERVED_NAME = 'forge';
