import { FAILURE_STATES, RUN_STATUSES, RUN_TRIGGERS } from '@forge/domain';
import { z } from 'zod';

/** A `RunFilter` as a tool's arguments. */
export const runFilterArgs = {
  of: z.string().optional().describe("An agent's or workflow's name"),
  status: z.array(z.enum(RUN_STATUSES)).max(RUN_STATUSES.length).optional(),
  labels: z.record(z.string(), z.string()).optional().describe('Such as {"order": "1001"}'),
  search: z.string().optional().describe('Whole words in its input, variables, output, labels or error'),
  since: z.string().optional().describe('An ISO time, a date, or an age such as 2h'),
  until: z.string().optional(),
  error: z.string().optional().describe("An error's code"),
  step: z.string().optional().describe('The step that failed'),
  cause: z.string().optional().describe('Of a group of failures'),
  failure: z.array(z.enum(FAILURE_STATES)).optional().describe('"open": failed, and not retried'),
  trigger: z.array(z.enum(RUN_TRIGGERS)).optional(),
  version: z.int32().optional(),
  topLevel: z.boolean().optional().describe('Leaves out runs that other runs started'),
};
