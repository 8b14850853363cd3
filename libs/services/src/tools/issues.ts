import { ISSUE_PRIORITIES, ISSUE_STATUSES } from '@forge/domain';
import { z } from 'zod';
import { assignIssue } from '../issues/assign';
import { commentOnIssue, createIssue, updateIssue } from '../issues/edit';
import { listIssues } from '../issues/find';
import { issueRow, issueRows, issueView } from './issue-views';
import { defineForgeTool, EVERYONE, nextOf, paging } from './tool';

export const issueId = z.union([z.string(), z.int()]).transform(String).describe("The issue's id or number");

const assignee = z.string().min(1).max(320).describe("An agent's or workflow's name, or a member's email");
const priority = z.enum(ISSUE_PRIORITIES).optional();
const body = z.string().optional().describe('Markdown');

export const issueTools = {
  list_issues: defineForgeTool({
    description: 'Lists issues, newest first, each with its assignee and the state of its run.',
    audiences: EVERYONE,
    readOnly: true,
    args: z.strictObject({
      status: z.array(z.enum(ISSUE_STATUSES)).optional(),
      priority,
      assignee: assignee.optional(),
      mine: z.boolean().optional().describe('Only those assigned to you'),
      unassigned: z.boolean().optional(),
      search: z.string().max(200).optional().describe('Part of the title or body'),
      ...paging,
    }),
    async run(ctx, filter) {
      const page = await listIssues(ctx, filter);
      return { issues: await issueRows(ctx, page.nodes), next: nextOf(page) };
    },
  }),

  get_issue: defineForgeTool({
    description: 'Reads an issue with its latest comments and activity. "next" leads to older activity.',
    audiences: EVERYONE,
    readOnly: true,
    args: z.strictObject({ id: issueId, ...paging }),
    run: issueView,
  }),

  create_issue: defineForgeTool({
    description: 'Files an issue. Assigning it to an agent starts that agent on it.',
    audiences: EVERYONE,
    readOnly: false,
    args: z.strictObject({ title: z.string(), body, priority, assignee: assignee.optional() }),
    run: async (ctx, input) => issueRow(ctx, await createIssue(ctx, input)),
  }),

  update_issue: defineForgeTool({
    description:
      "Changes an issue's title, body, status or priority. Closing it stops another agent's run on it.",
    audiences: EVERYONE,
    readOnly: false,
    args: z.strictObject({
      id: issueId,
      title: z.string().optional(),
      body,
      status: z.enum(ISSUE_STATUSES).optional(),
      priority,
    }),
    run: async (ctx, input) => issueRow(ctx, await updateIssue(ctx, input)),
  }),

  assign_issue: defineForgeTool({
    description:
      "Assigns an issue, or with null unassigns it. It stops the former assignee's run, and starts an agent's.",
    audiences: EVERYONE,
    readOnly: false,
    args: z.strictObject({ id: issueId, assignee: assignee.nullable() }),
    run: async (ctx, input) => issueRow(ctx, await assignIssue(ctx, input)),
  }),

  comment_on_issue: defineForgeTool({
    description: 'Adds a comment to an issue, which everyone in the workspace can read.',
    audiences: EVERYONE,
    readOnly: false,
    args: z.strictObject({ id: issueId, text: z.string().describe('Markdown') }),
    run: async (ctx, input) => issueRow(ctx, await commentOnIssue(ctx, input)),
  }),
};
