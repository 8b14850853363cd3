import { LIMITS, nameOfReplayed } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { collect } from '../api/paging';
import { waitOn } from '../api/waiting';
import { type DefinitionName, parseName } from '../definitions/names';
import { EXIT } from '../failure';
import { dollars, examples, historyLimit, historyLimitOption, wholeNumber } from '../input/options';
import { flattened, printReplay } from '../replays/report';
import {
  CancelReplayDocument,
  ReplayDocument,
  type ReplayFragment,
  ReplaysDocument,
  StartReplayDocument,
} from '../replays/replays.generated';
import { count, relativeTime } from '../terminal/format';
import { printListing } from '../terminal/listing';

interface Options {
  last?: number;
  version?: number;
  draft?: boolean;
  cap?: number;
  wait?: boolean;
}

async function report(command: Command, replay: ReplayFragment, wait: boolean | undefined): Promise<void> {
  if (!wait) return printReplay(command, replay);
  const ended = await waitOn(
    'The replay',
    async (ask) => (await ask(ReplayDocument, { id: replay.id })).replay,
    ({ status, tally: { total, pending, changed } }) =>
      status === 'running' && `${total - pending} of ${count(total, 'run')} compared, ${changed} changed`,
  );
  await printReplay(command, ended);
  if (!ended.passed) process.exitCode = EXIT.refused;
}

const WAIT = 'wait for the report; exit 1 unless there are runs and all are the same';

export function replayCommand(program: Command): void {
  program
    .command('replay')
    .summary('see what a change would have done to real runs')
    .description(
      'Run the newest real runs of an agent or workflow again, and report what would differ. Their records answer ' +
        'every call, event and approval, so nothing is sent.',
    )
    .argument('<name>', 'an agent or a workflow', parseName)
    .option('--last <n>', `how many runs (default: ${LIMITS.defaultReplayRuns})`, wholeNumber(1))
    .option('--version <n>', 'the version to run them on (default: the latest)', wholeNumber(1))
    .option('--draft', 'run them on its draft, and on the drafts of what it uses')
    .option(
      '--cap <usd>',
      `the most that new replies of models may cost, or 0 to ask for none (default: ${LIMITS.defaultReplayUsd})`,
      (text) => (/^\$?0+(\.0+)?$/.test(text) ? 0 : dollars(text)),
    )
    .option('--wait', WAIT)
    .addHelpText(
      'after',
      examples('forge replay refund --draft --last 200 --wait', 'forge replay refund --version 3'),
    )
    .action(async ({ name }: DefinitionName, { wait, cap, ...options }: Options, command: Command) => {
      const { replay } = await send(StartReplayDocument, { name, ...options, spendUsd: cap });
      await report(command, replay, wait);
    });
}

async function list({ of }: { of?: string }, command: Command): Promise<void> {
  const { items, hasMore } = await collect(
    async (page) => (await send(ReplaysDocument, { ...page, target: of })).replays,
    { limit: historyLimit(command) },
  );
  printListing(
    command,
    { items: items.map(flattened), hasMore },
    'There are none yet. Start one with `forge replay`.',
    {
      ID: ({ id }) => id,
      STATUS: ({ status }) => status,
      CHANGED: ({ changed, total }) => `${changed}/${total}`,
      UNKNOWN: ({ unknown }) => String(unknown),
      STARTED: ({ createdAt }) => relativeTime(createdAt),
      OF: nameOfReplayed,
    },
  );
}

export function replaysCommand(program: Command): void {
  const replays = program
    .command('replays')
    .summary('see the reports of replays')
    .description('See and cancel replays.');
  replays
    .command('list')
    .description('list them, newest first')
    .option('--of <name>', 'an agent or a workflow')
    .addOption(historyLimitOption())
    .action(list);
  replays
    .command('get')
    .description('show its report')
    .argument('<id>')
    .option('--wait', WAIT)
    .action(async (id: string, { wait }: Options, command: Command) =>
      report(command, (await send(ReplayDocument, { id })).replay, wait),
    );
  replays
    .command('cancel')
    .description('stop it, and keep what it has found')
    .argument('<id>')
    .action(async (id: string, _options: unknown, command: Command) =>
      printReplay(command, (await send(CancelReplayDocument, { id })).replay),
    );
}
