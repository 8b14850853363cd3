import {
  ISSUE_PRIORITIES,
  ISSUE_STATUSES,
  type IssuePriority,
  type IssueStatus,
  LIMITS,
} from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { collect } from '../api/paging';
import { examples, historyLimit, historyLimitOption, oneOf, repeated } from '../input/options';
import { readText, STDIN } from '../input/read';
import { printResult } from '../output';
import { relativeTime } from '../terminal/format';
import { printListing } from '../terminal/listing';
import { indented, lines, styled, type Text } from '../terminal/text';
import {
  AssignIssueDocument,
  CommentDocument,
  CreateIssueDocument,
  IssueActivityDocument,
  IssueDocument,
  type IssueFragment,
  IssuesDocument,
  UpdateIssueDocument,
} from './issues.generated';

interface Fields {
  title?: string;
  body?: string;
  status?: IssueStatus;
  priority?: IssuePriority;
}

interface Filter {
  status?: IssueStatus[];
  assignee?: string;
}

function withRunId(issue: IssueFragment): IssueFragment & { runId: string | null } {
  return { ...issue, runId: issue.run?.id ?? null };
}

function headOf({ number, title, status, priority, assignee, run, url }: IssueFragment): Text {
  return lines([
    styled('bold', `#${number} ${title}`),
    `${status}, ${priority} priority, ${assignee ? `assigned to ${assignee.name}` : 'unassigned'}`,
    run && `Run ${run.id}: ${run.status}`,
    url,
  ]);
}

function printIssue(command: Command, { issue }: { issue: IssueFragment }): void {
  printResult(command, withRunId(issue), headOf(issue));
}

async function textOf<T extends string | undefined>(given: T): Promise<T | string> {
  return given === STDIN ? readText(STDIN, LIMITS.valueBytes) : given;
}

async function create(title: string, options: Fields & { assign?: string }, command: Command): Promise<void> {
  const { priority, assign: assignee } = options;
  printIssue(
    command,
    await send(CreateIssueDocument, { title, body: await textOf(options.body), priority, assignee }),
  );
}

async function update(id: string, fields: Fields, command: Command): Promise<void> {
  printIssue(command, await send(UpdateIssueDocument, { ...fields, id, body: await textOf(fields.body) }));
}

async function get(id: string, _options: unknown, command: Command): Promise<void> {
  const { issue } = await send(IssueDocument, { id });
  const { items } = await collect(
    async (page) => (await send(IssueActivityDocument, { ...page, id })).issueActivity,
    {},
  );
  const activity = items.toReversed();
  const said = activity.map(
    ({ kind, author, createdAt, text }) =>
      text !== null && [
        styled('dim', `\n${author.name}, ${kind}, ${relativeTime(createdAt)}\n`),
        indented(text),
      ],
  );
  const view = lines([headOf(issue), issue.body !== '' && `\n${issue.body}`, ...said]);
  printResult(command, { ...withRunId(issue), activity }, view);
}

async function list({ status, assignee }: Filter, command: Command): Promise<void> {
  const listing = await collect(
    async (page) => (await send(IssuesDocument, { ...page, status, assignee })).issues,
    {
      limit: historyLimit(command),
    },
  );
  const whenEmpty = 'No issues were found. File one with `forge issues create TITLE`.';
  printListing(command, { ...listing, items: listing.items.map(withRunId) }, whenEmpty, {
    '#': ({ number }) => String(number),
    STATUS: (issue) => issue.status,
    PRIORITY: (issue) => issue.priority,
    ASSIGNEE: (issue) => issue.assignee?.name ?? '',
    UPDATED: (issue) => relativeTime(issue.updatedAt),
    TITLE: (issue) => issue.title,
  });
}

export function issuesCommand(program: Command): void {
  const issues = program
    .command('issues')
    .summary('file issues, and assign them to agents')
    .description('Manage issues. Assigning one to an agent starts a run, whose summary is posted on it.');
  const on = (name: string, description: string): Command =>
    issues.command(name).description(description).argument('<issue>', 'its number or id');
  const withFields = (command: Command): Command =>
    command
      .option('--body <text>', 'Markdown, or - to read it from standard input')
      .option('--priority <priority>', ISSUE_PRIORITIES.join(', '), oneOf(ISSUE_PRIORITIES));
  const assignee = "an agent's or workflow's name, or a member's email";

  withFields(issues.command('create').description('file an issue').argument('<title>'))
    .option('--assign <assignee>', assignee)
    .addHelpText('after', examples('forge issues create "Refund order 1001" --assign support'))
    .action(create);
  issues
    .command('list')
    .description('list issues, newest first')
    .option('--status <status>', `${ISSUE_STATUSES.join(', ')} (repeatable)`, repeated(oneOf(ISSUE_STATUSES)))
    .option('--assignee <assignee>', assignee)
    .addOption(historyLimitOption())
    .action(list);
  on('get', 'show an issue with its comments and summaries').action(get);
  withFields(on('update', 'change an issue; closing it stops its run'))
    .option('--title <text>', 'a new title')
    .option('--status <status>', ISSUE_STATUSES.join(', '), oneOf(ISSUE_STATUSES))
    .action(update);
  on('assign', "assign an issue, which stops the former assignee's run")
    .argument('<assignee>', assignee)
    .action(async (id: string, to: string, _options: unknown, command: Command) =>
      printIssue(command, await send(AssignIssueDocument, { id, assignee: to })),
    );
  on('unassign', 'unassign an issue, which stops its run').action(
    async (id: string, _options: unknown, command: Command) =>
      printIssue(command, await send(AssignIssueDocument, { id })),
  );
  on('comment', 'add a comment')
    .argument('<text>', 'Markdown, or - to read it from standard input')
    .action(async (id: string, text: string, _options: unknown, command: Command) =>
      printIssue(command, await send(CommentDocument, { id, text: await textOf(text) })),
    );
}
