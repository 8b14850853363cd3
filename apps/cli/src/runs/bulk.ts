import { setTimeout as sleep } from 'node:timers/promises';
import { type BulkAction, isNarrowed, LIMITS } from '@forge/domain';
import { type Command, Option } from 'commander';
import { type Send, send } from '../api/client';
import { collect } from '../api/paging';
import { patiently } from '../api/waiting';
import { badUsage, CliError, EXIT, reportFailure } from '../failure';
import { confirm } from '../input/ask';
import { wholeNumber } from '../input/options';
import { note, printResult, wantsJson } from '../output';
import { count } from '../terminal/format';
import { lines, styled } from '../terminal/text';
import { bulkView, progressOf } from './bulk-view';
import {
  type BulkFragment,
  BulkOperationDocument,
  type BulkRunFragment,
  BulkRunsDocument,
  PreviewBulkDocument,
  StartBulkDocument,
} from './bulk.generated';
import { filterOf, type FilterOptions, withFilterOptions } from './filter-options';

const LOOK_AGAIN_MS = 500;
const SAY_EVERY_MS = 5000;
/** Runs times their calls must stay within the API's limit on the cost of a query. */
const RUNS_PER_PAGE = 100;

interface BulkOptions extends FilterOptions {
  all?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  askFirst?: boolean;
  rate?: number;
  wait?: boolean;
  currentVersion?: boolean;
  undo?: boolean;
}

export function withBulkOptions(command: Command, action: BulkAction): Command {
  const byDefault = action === 'retry' ? LIMITS.defaultRetriesPerMinute : 'no limit';
  const which = action === 'retry' ? 'failed run' : 'open run';
  for (const option of [
    new Option('--all', `${action} every ${which} that matches the filters`),
    new Option('--dry-run', 'show what would be done, and do nothing'),
    new Option('--rate <n>', `runs a minute (default: ${byDefault})`).argParser(wholeNumber(1)),
  ])
    command.addOption(option.helpGroup('Many runs:'));
  return withFilterOptions(command);
}

/** The id of the one run that the command is about. Undefined with `--all`. */
export function oneRunOrAll(
  command: Command,
  id: string | undefined,
  onlyForOne: string[],
): string | undefined {
  const given = command.options.filter(
    (option) => command.getOptionValue(option.attributeName()) !== undefined,
  );
  const { all } = command.opts<BulkOptions>();
  if (Boolean(all) === (id !== undefined)) throw badUsage("Give either a run's id, or --all with filters.");
  const misplaced = given.find(({ long = '', helpGroupHeading }) =>
    all ? onlyForOne.includes(long) : ['Many runs:', 'Filters:'].includes(helpGroupHeading ?? ''),
  );
  if (misplaced) throw badUsage(`${misplaced.long} goes with ${all ? 'one run, not with --all' : '--all'}.`);
  return id;
}

export async function readBulkRuns(id: string, ask: Send = send): Promise<BulkRunFragment[]> {
  const { items } = await collect(
    async (page) => (await ask(BulkRunsDocument, { id, ...page })).bulkOperation.runs,
    { pageSize: RUNS_PER_PAGE },
  );
  return items;
}

async function follow(
  first: BulkFragment,
  ask: Send,
  goesOn: (now: BulkFragment) => boolean,
): Promise<BulkFragment> {
  let operation = first;
  for (let saidAt = Date.now(); goesOn(operation);) {
    await sleep(LOOK_AGAIN_MS);
    ({ operation } = await ask(BulkOperationDocument, { id: first.id }));
    if (Date.now() - saidAt < SAY_EVERY_MS) continue;
    saidAt = Date.now();
    note(styled('dim', progressOf(operation)));
  }
  return operation;
}

/** In a dry run, those that would be done count as done, and have no retry. */
function resultOf(operation: BulkFragment, runs: BulkRunFragment[], wouldAccept: boolean): object {
  const { action, status, whyStopped } = operation;
  const isDone = ({ state }: BulkRunFragment): boolean =>
    status === 'ready' ? state === 'ready' || (state === 'risky' && wouldAccept) : state === 'done';
  const done = runs.filter(isDone);
  const heldBack = runs
    .filter((run) => !isDone(run))
    .map(({ runId: id, state, reason }) => ({
      id,
      reason: state === 'ready' || state === 'unchecked' ? `It was not reached. ${whyStopped}` : reason,
    }));
  return action === 'retry'
    ? { retried: done.map(({ runId: id, retryId }) => ({ id, retryId })), heldBack }
    : { cancelled: done.map(({ runId: id }) => ({ id })), heldBack };
}

async function carryOut(command: Command, preview: BulkFragment, ask: Send): Promise<BulkFragment> {
  const { yes, askFirst, undo, rate, wait } = command.opts<BulkOptions>();
  const { id, action, url } = preview;
  const leave = (): never => {
    const message = `It goes on. See it with \`forge runs bulk get ${id}\`, or stop it with \`forge runs bulk stop ${id}\`.`;
    const error = new CliError('INTERRUPTED', message, { exit: EXIT.interrupted, details: { id } });
    process.exit(reportFailure(error, wantsJson(command)));
  };
  process.once('SIGINT', leave);
  note(styled('dim', `Bulk ${action} ${id}\n${url}`));
  const terms = { acceptSideEffects: action === 'retry' && yes, askFirst, undo, perMinute: rate };
  // Starting it twice does no more than starting it once, so a lost reply is asked for again.
  const { operation } = await ask(StartBulkDocument, { id, ...terms });
  return follow(
    operation,
    ask,
    ({ status, counts }) =>
      status === 'running' || (wait === true && counts.retriesSucceeded + counts.retriesFailed < counts.done),
  ).finally(() => process.off('SIGINT', leave));
}

export async function runInBulk(command: Command, action: BulkAction): Promise<void> {
  const options = command.opts<BulkOptions>();
  const { currentVersion, dryRun, yes = false, askFirst = false, wait } = options;
  const filter = filterOf(options);
  const ask = patiently(`The bulk ${action}`, note);
  const made = await send(PreviewBulkDocument, { action, filter, currentVersion });
  let operation = await follow(made.operation, ask, ({ status }) => status === 'checking');
  const { total } = operation.counts;
  if (total === 0) {
    const none = action === 'retry' ? 'No run matches that is left to retry.' : 'No open run matches.';
    if (wantsJson(command)) note(none);
    return printResult(command, resultOf(operation, [], yes), none);
  }

  if (!dryRun && !yes && !isNarrowed(filter)) {
    const all = `With no filter, this takes ${count(total, action === 'retry' ? 'failed run' : 'open run')}: all that you can see.`;
    const risk = action === 'retry' && !askFirst ? ', which also accepts repeated side effects' : '';
    await confirm(
      `${all} Go on?`,
      new CliError('CONFIRMATION_REQUIRED', `${all} Add a filter, or pass --yes${risk}.`),
    );
  }
  if (!dryRun) operation = await carryOut(command, operation, ask);
  const runs = await readBulkRuns(operation.id, ask);
  const { heldBack, retriesFailed } = operation.counts;
  printResult(
    command,
    resultOf(operation, runs, yes || askFirst),
    lines([
      bulkView(operation, runs),
      dryRun && `\nNothing was done. To do just this, confirm it at ${operation.url}`,
      heldBack > 0 &&
        '\nTo go on with those, add --ask-first. Each retry then asks whether its call went through, before it sends anything again.',
    ]),
  );
  if (operation.status === 'stopped' || (wait && retriesFailed > 0)) process.exitCode = EXIT.refused;
}
