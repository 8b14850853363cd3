import { z } from 'zod';
import { ROLES } from '../access/roles';
import type { Json } from '../values/json';

export const name = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, 'use up to 64 letters, digits, hyphens, dots or underscores');

/** Has no dot, so that a template can follow it with a path. */
export const identifier = z
  .string()
  .regex(/^[A-Za-z0-9_][\w-]{0,63}$/, 'use up to 64 letters, digits, hyphens or underscores');

export const duration = z
  .string()
  .regex(/^(\d+(\.\d+)?(ms|s|m|h|d|w))+$/, 'write a duration such as 30s, 5m, 2h, 3d or 1d12h');

export const toolName = z.string().regex(/^[^/\s]+\/\S.*$/, 'write server/tool');

export const json = z.json() as z.ZodType<Json, Json>;
export const jsonObject = z.record(z.string(), json);
export const template = z.string();
export const expression = z.string().min(1);
export const secretRef = z.strictObject({ secret: name, prefix: z.string().optional() });

/** Email addresses and roles. A role includes the ones above it. */
export const people = z.array(z.union([z.enum(ROLES), z.email()])).min(1);

export const header = {
  name,
  title: z.string().max(200).optional(),
  description: z.string().max(4000).optional(),
};
