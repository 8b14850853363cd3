import { z } from 'zod';
import { secretRef, word } from '../fields';
import { type Unchecked, type Part, reference } from '../parts';

export const setting = z.union([word, secretRef]);
export type Setting = z.infer<typeof setting>;

const variableName = z.string().regex(/^[^=\s]+$/, 'this is not a valid name for an environment variable');

export const httpUrl = z.url({ protocol: /^https?$/, error: 'write an http or https address' });

export function hasCredentials(url = ''): boolean {
  return /^https?:\/\/[^/?#]*@/i.test(url);
}

/** The fields of something that a worker starts. */
export const program = {
  command: z.string().min(1).optional().describe('A program that a worker starts, and talks to over stdio'),
  args: z.array(word).optional().describe("The program's arguments"),
  env: z
    .record(variableName, setting)
    .optional()
    .describe("The program's environment. Each value is text or a secret"),
  cwd: z.string().optional().describe('The folder that the program starts in'),
};

export function secretsIn(field: string, settings: Unchecked<Record<string, Setting>> = {}): Part[] {
  return Object.entries(settings).flatMap(([key, value]) =>
    typeof value === 'object' ? reference([field, key, 'secret'], 'secret', value.secret) : [],
  );
}
