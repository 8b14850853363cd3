import { type ConfigDefinition, cutText, type Json, parseJsonText, valueOfText } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { collect } from '../api/paging';
import { amend } from '../definitions/amend';
import { describeTrust } from '../definitions/plan-view';
import { CliError } from '../failure';
import { examples, limitOption } from '../input/options';
import { printListing } from '../terminal/listing';
import { ConfigsDocument } from './config.generated';

async function list({ limit }: { limit?: number }, command: Command): Promise<void> {
  const listing = await collect(async (page) => (await send(ConfigsDocument, page)).definitions, { limit });
  const items = listing.items.map(({ document, ...row }) => ({
    ...row,
    value: (document as ConfigDefinition).value,
  }));
  printListing(command, { ...listing, items }, 'There are no configs. Add one with `forge config set`.', {
    NAME: ({ name }) => name,
    VERSION: (row) => `${row.version}, ${describeTrust(row)}`,
    VALUE: ({ value }) => cutText(JSON.stringify(value), 200),
  });
}

function readValue(text: string): Json {
  if (!/^\s*[[{]/.test(text) || parseJsonText(text) !== undefined) return valueOfText(text);
  throw new CliError(
    'BAD_INPUT',
    'The value begins as a list or an object does, but is not valid JSON. If it is text, add --text.',
  );
}

export function configCommand(program: Command): void {
  const config = program.command('config').description("list and set the workspace's configs");
  config
    .command('list')
    .description('list the configs, with their values')
    .addOption(limitOption())
    .action(list);
  config
    .command('set')
    .description('create a config, or change its value')
    .argument('<name>', 'steps read it as {{config.NAME}}')
    .argument('<value>', 'JSON, or else text')
    .option('--text', 'keep the value as text, even if it reads as JSON')
    .addHelpText(
      'after',
      examples('forge config set shop_url https://shop.example', 'forge config set refund_limit 250'),
    )
    .action((name: string, typed: string, { text }: { text?: boolean }, command: Command) =>
      amend(command, 'config', name, { value: text ? typed : readValue(typed) }),
    );
}
