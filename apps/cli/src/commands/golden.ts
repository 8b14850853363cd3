import { describeGeneration, formatUsd, whyCapIsShort } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { collect } from '../api/paging';
import { waitOn } from '../api/waiting';
import { badUsage, EXIT } from '../failure';
import { dollars, examples, oneOf, wholeNumber } from '../input/options';
import { note, printResult } from '../output';
import { count, formatStatus } from '../terminal/format';
import { printListing } from '../terminal/listing';
import { styled } from '../terminal/text';
import {
  CancelGenerationDocument,
  EstimateDocument,
  type EstimateQueryVariables,
  GenerateDocument,
  GenerationDocument,
  GoldenItemsDocument,
  type GoldenItemStatus,
  ReviewItemDocument,
} from './golden.generated';

const STATUSES = ['pending', 'accepted', 'rejected', 'outdated'] as const;

type Options = Omit<EstimateQueryVariables, 'collection'> & {
  cap?: number;
  dryRun?: boolean;
  wait?: boolean;
};

async function generate(
  collection: string,
  { cap, dryRun, wait, ...options }: Options,
  command: Command,
): Promise<void> {
  const request = { ...options, collection };
  if (cap === undefined && !dryRun) throw badUsage('A generation needs a spend cap, such as --cap 1.');
  const { estimate } = await send(EstimateDocument, request);
  const { items, estimateUsd, leastCapUsd, writer, checker } = estimate;
  const said = `About ${formatUsd(estimateUsd)} for ${count(items, 'item')}, written by ${writer.name} and checked by ${checker.name}. The smallest cap that works is ${formatUsd(leastCapUsd)}.`;
  if (dryRun) printResult(command, estimate, said);
  else note(said);
  const warning = cap !== undefined && whyCapIsShort(cap, leastCapUsd);
  if (warning) note(styled('yellow', warning));
  if (cap === undefined || dryRun) return;
  const started = (await send(GenerateDocument, { ...request, capUsd: cap })).generation;
  const generation = wait
    ? await waitOn(
        'The generation',
        async (ask) => (await ask(GenerationDocument, { id: started.id })).generation,
        ({ status, kept, wanted }) => status === 'running' && `${kept} of ${count(wanted, 'item')}`,
      )
    : started;
  printResult(
    command,
    generation,
    wait ? describeGeneration(generation) : `Started generation ${generation.id}.`,
  );
  if (generation.status === 'failed' || generation.status === 'cancelled') process.exitCode = EXIT.refused;
}

export function goldenCommand(program: Command): void {
  const golden = program
    .command('golden')
    .summary("generate and review a collection's golden set")
    .description(
      'A golden set is questions with answers, which models write from a collection and a person reviews.',
    );
  golden
    .command('generate')
    .description('have one model write items, and another check them')
    .argument('<collection>')
    .option('--items <n>', 'how many', wholeNumber(1), 20)
    .option('--cap <usd>', 'the most that it may spend (required)', dollars)
    .option('--writer <model>', 'the model that writes the questions, if not the default one')
    .option('--checker <model>', 'default: the writer')
    .option('--dry-run', 'show the estimate, and start nothing')
    .option('--wait', 'wait for its end')
    .addHelpText('after', examples('forge golden generate handbook --items 50 --cap 1 --wait'))
    .action(generate);
  golden
    .command('cancel')
    .description('stop a generation, and keep the items that it has finished')
    .argument('<generation>')
    .action(async (id: string, _options: unknown, command: Command) => {
      const { generation } = await send(CancelGenerationDocument, { id });
      printResult(command, generation, describeGeneration(generation));
    });
  golden
    .command('list')
    .description('list its items, which are model-labelled unless edited')
    .argument('<collection>')
    .option('--status <status>', STATUSES.join(', '), oneOf(STATUSES))
    .action(async (collection: string, { status }: { status?: GoldenItemStatus }, command: Command) => {
      const listing = await collect(
        async (page) => (await send(GoldenItemsDocument, { ...page, collection, status })).goldenItems,
      );
      printListing(command, listing, 'There are none. Make some with `forge golden generate`.', {
        ID: ({ id }) => id,
        STATUS: (item) => formatStatus(item.status),
        DOCUMENT: ({ document }) => document,
        ITEM: ({ question, answer }) => `${question} ${answer}`,
      });
    });
  for (const [verb, status] of [
    ['accept', 'accepted'],
    ['reject', 'rejected'],
  ] as const) {
    golden
      .command(verb)
      .description(`${verb} an item; only accepted ones are used`)
      .argument('<item>')
      .option('--question <text>', 'in place of the one that was written')
      .option('--answer <text>', 'likewise')
      .action(async (id: string, edits: { question?: string; answer?: string }, command: Command) => {
        const { item } = await send(ReviewItemDocument, { ...edits, id, status });
        printResult(command, item, `${item.question} is ${status}.`);
      });
  }
}
