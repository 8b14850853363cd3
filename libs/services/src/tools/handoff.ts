import { approximate, type Json } from '@forge/domain';
import { z } from 'zod';
import { claimIssue } from '../issues/claim';
import { completeIssue, reportProgress } from '../issues/report';
import { issueRow, issueView } from './issue-views';
import { issueId } from './issues';
import { defineForgeTool } from './tool';

const report = {
  id: issueId,
  runId: z
    .string()
    .optional()
    .describe('The id of the run that you claimed or were sent. Give it if you have it'),
  inputTokens: z.int().min(0).optional().describe('Your total so far'),
  outputTokens: z.int().min(0).optional().describe('Your total so far'),
  costUsd: z
    .preprocess((cost) => approximate(cost as Json), z.number().min(0))
    .optional()
    .describe('Your total so far'),
};

/** For an agent that works outside Forge. */
export const handoffTools = {
  whoami: defineForgeTool({
    description: 'Says which agent or person this key acts as, and at which role.',
    audiences: ['mcp'],
    readOnly: true,
    args: z.strictObject({}),
    run: ({ actor }) =>
      Promise.resolve({ name: actor.name, isAgent: actor.agent !== undefined, role: actor.role }),
  }),

  claim_issue: defineForgeTool({
    description:
      'Takes an issue that is assigned to you, or to nobody, and returns it. Claim before you start: only one claimant wins.',
    audiences: ['mcp'],
    readOnly: false,
    args: z.strictObject({ id: issueId }),
    run: async (ctx, input) => issueView(ctx, await claimIssue(ctx, input)),
  }),

  report_progress: defineForgeTool({
    description:
      'Says what you are doing on your issue. Report every few minutes: a run that stays silent is closed. If it answers that the run is not open, stop.',
    audiences: ['mcp'],
    readOnly: false,
    args: z.strictObject({ ...report, step: z.string().optional().describe('One short line') }),
    run: async (ctx, input) => issueRow(ctx, await reportProgress(ctx, input)),
  }),

  complete_issue: defineForgeTool({
    description: 'Ends your work on an issue, and posts your summary on it.',
    audiences: ['mcp'],
    readOnly: false,
    args: z.strictObject({
      ...report,
      summary: z.string().describe('What you did, or why you could not, in Markdown'),
      failed: z.boolean().optional().describe('You could not do it, so the issue stays open'),
    }),
    run: async (ctx, input) => issueRow(ctx, await completeIssue(ctx, input)),
  }),
};
