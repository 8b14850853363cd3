import { describeGeneration, formatUsd, type GenerationProgress } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { operation } from '../api/operation';
import { collect, type Page, PAGE_INFO, type PageArgs } from '../api/paging';
import { waitOn } from '../api/waiting';
import { badUsage, EXIT } from '../failure';
import { dollars, examples, oneOf, wholeNumber } from '../input/options';
import { note, printResult } from '../output';
import { count, formatStatus } from '../terminal/format';
import { printListing } from '../terminal/listing';
import { styled } from '../terminal/text';

const STATUSES = ['pending', 'accepted', 'rejected'] as const;

interface Request {
  collection: string;
  items: number;
  writer?: string;
  checker?: string;
}

interface Estimate {
  items: number;
  estimateUsd: number;
  writer: { name: string };
  checker: { name: string };
}

interface Item {
  id: string;
  status: (typeof STATUSES)[number];
  question: string;
  answer: string;
  document: string;
}

type Generation = GenerationProgress & { id: string };
type Options = Omit<Request, 'collection'> & { cap?: number; dryRun?: boolean; wait?: boolean };

const GENERATION = 'id status wanted kept dropped error spend { capUsd costUsd }';
const ITEM = 'id status question answer edited document heading page passage';
const REQUEST = '$collection: String!, $items: Int!, $writer: String, $checker: String';
const GIVEN = 'collection: $collection, items: $items, writer: $writer, checker: $checker';

const ESTIMATE = operation<{ estimate: Estimate }, Request>(`
  query (${REQUEST}) { estimate: estimateGoldenSet(${GIVEN}) { items estimateUsd writer { name } checker { name } } }`);
const GENERATE = operation<{ generation: Generation }, Request & { capUsd: number }>(`
  mutation (${REQUEST}, $capUsd: Float!) { generation: generateGoldenSet(${GIVEN}, capUsd: $capUsd) { ${GENERATION} } }`);
const GET = operation<{ generation: Generation }, { id: string }>(
  `query ($id: ID!) { generation: goldenGeneration(id: $id) { ${GENERATION} } }`,
);
const CANCEL = operation<{ generation: Generation }, { id: string }>(`
  mutation ($id: ID!) { generation: cancelGoldenGeneration(id: $id) { ${GENERATION} } }`);
const LIST = operation<{ goldenItems: Page<Item> }, PageArgs & { collection: string; status?: string }>(`
  query ($collection: String!, $status: GoldenItemStatus, $first: Int, $after: String) {
    goldenItems(collection: $collection, status: $status, first: $first, after: $after) { nodes { ${ITEM} } ${PAGE_INFO} }
  }`);
const REVIEW = operation<{ item: Item }, Pick<Item, 'id' | 'status'> & Partial<Item>>(`
  mutation ($id: ID!, $status: GoldenItemStatus!, $question: String, $answer: String) {
    item: reviewGoldenItem(id: $id, status: $status, question: $question, answer: $answer) { ${ITEM} }
  }`);

async function generate(
  collection: string,
  { cap, dryRun, wait, ...options }: Options,
  command: Command,
): Promise<void> {
  const request = { ...options, collection };
  if (cap === undefined && !dryRun) throw badUsage('A generation needs a spend cap, such as --cap 1.');
  const { estimate } = await send(ESTIMATE, request);
  const { items, estimateUsd, writer, checker } = estimate;
  const said = `About ${formatUsd(estimateUsd)} for ${count(items, 'item')}, written by ${writer.name} and checked by ${checker.name}.`;
  if (dryRun) printResult(command, estimate, said);
  else note(said);
  if (cap !== undefined && estimateUsd > cap)
    note(styled('yellow', 'That is above the cap, so it would stop there with fewer items.'));
  if (cap === undefined || dryRun) return;
  const started = (await send(GENERATE, { ...request, capUsd: cap })).generation;
  const generation = wait
    ? await waitOn(
        'The generation',
        async (ask) => (await ask(GET, { id: started.id })).generation,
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
    .option('--writer <model>', "default: the platform's")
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
      const { generation } = await send(CANCEL, { id });
      printResult(command, generation, describeGeneration(generation));
    });
  golden
    .command('list')
    .description('list its items, which are model-labelled unless edited')
    .argument('<collection>')
    .option('--status <status>', STATUSES.join(', '), oneOf(STATUSES))
    .action(async (collection: string, { status }: { status?: string }, command: Command) => {
      const listing = await collect(
        async (page) => (await send(LIST, { ...page, collection, status })).goldenItems,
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
      .action(async (id: string, edits: Partial<Item>, command: Command) => {
        const { item } = await send(REVIEW, { ...edits, id, status });
        printResult(command, item, `${item.question} is ${status}.`);
      });
  }
}
