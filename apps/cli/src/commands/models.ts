import type { Command } from 'commander';
import { send } from '../api/client';
import { operation } from '../api/operation';
import { badUsage, CliError, EXIT } from '../failure';
import { printResult } from '../output';
import { printListing } from '../terminal/listing';

interface Test {
  error: string | null;
  abilities: { name: string; worked: boolean; problem: string | null }[] | null;
}

interface Offered {
  modelId: string;
  type: string;
  contextWindow: number | null;
}

type Default = { name: string | null; modelId: string } | null;
interface Defaults {
  defaultModel: Default;
  defaultEmbeddingModel: Default;
}

const DEFAULTS = '{ defaultModel { name modelId } defaultEmbeddingModel { name modelId } }';
const GET_DEFAULTS = operation<{ setup: Defaults }, object>(`query { setup: modelSetup ${DEFAULTS} }`);
const SET_DEFAULTS = operation<{ setup: Defaults }, { chat?: string | null; embedding?: string | null }>(`
  mutation ($chat: String, $embedding: String) { setup: setDefaultModels(chat: $chat, embedding: $embedding) ${DEFAULTS} }`);
const TEST = operation<{ test: Test }, { name?: string }>(`
  mutation ($name: String) { test: testModel(name: $name) { error abilities { name worked problem } } }`);
const OFFERED = operation<{ listed: { error: string | null; models: Offered[] } }, { name: string }>(`
  mutation ($name: String!) { listed: listProviderModels(name: $name) { error models { modelId type contextWindow } } }`);

async function test(name: string | undefined, _options: unknown, command: Command): Promise<void> {
  const { error, abilities } = (await send(TEST, { name })).test;
  const lines = abilities?.map((ability) => `${ability.name}: ${ability.problem ?? 'works'}`);
  printResult(command, { error, abilities }, lines?.join('\n') ?? error ?? 'It works.');
  if (error ?? abilities?.some(({ worked }) => !worked)) process.exitCode = EXIT.refused;
}

async function offered(name: string, _options: unknown, command: Command): Promise<void> {
  const { error, models } = (await send(OFFERED, { name })).listed;
  if (error) throw new CliError('UNAVAILABLE', error);
  printListing(command, { items: models, hasMore: false }, `${name} lists no models.`, {
    ID: ({ modelId }) => modelId,
    TYPE: ({ type }) => type,
    WINDOW: ({ contextWindow }) => String(contextWindow ?? ''),
  });
}

async function chooseDefault(
  name: string | undefined,
  { embedding, clear }: { embedding?: boolean; clear?: boolean },
  command: Command,
): Promise<void> {
  if (name && clear) throw badUsage('Give a name or --clear, not both.');
  const choice = { [embedding ? 'embedding' : 'chat']: name ?? null };
  const { setup } = await ((name ?? clear) ? send(SET_DEFAULTS, choice) : send(GET_DEFAULTS, {}));
  const shown = (model: Default): string => model?.name ?? model?.modelId ?? 'none';
  printResult(
    command,
    setup,
    `Default model: ${shown(setup.defaultModel)}\nDefault embedding model: ${shown(setup.defaultEmbeddingModel)}`,
  );
}

export function modelsCommand(program: Command): void {
  const models = program
    .command('models')
    .summary('test models, and choose the defaults')
    .description('`forge apply` adds providers and models, and `forge list models` lists them.');
  models
    .command('offered')
    .description('list the models that a provider offers')
    .argument('<provider>')
    .action(offered);
  models
    .command('test')
    .description('try a stream, a tool call and structured output')
    .argument('[name]', 'default: the default model')
    .action(test);
  models
    .command('default')
    .description("show or choose the workspace's default model")
    .argument('[name]')
    .option('--embedding', 'the default embedding model')
    .option('--clear', 'take the choice away')
    .action(chooseDefault);
}
