import { z } from 'zod';

/** A field of a runtime's message. One that is missing, or not as expected, is ignored. */
export function maybe<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return schema.optional().catch(undefined).optional();
}

export const text = maybe(z.string());
export const flag = maybe(z.boolean());
export const tokens = z.int().min(0).catch(0);
