import { type Role, ROLES } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { collect } from '../api/paging';
import { examples, limitOption, oneOf } from '../input/options';
import { note, printResult } from '../output';
import { relativeTime } from '../terminal/format';
import { printListing } from '../terminal/listing';
import { CreateKeyDocument, KeysDocument, RevokeKeyDocument } from './keys.generated';

async function create(
  label: string,
  { role, agent }: { role: Role; agent?: string },
  command: Command,
): Promise<void> {
  const { key, apiKey } = (await send(CreateKeyDocument, { input: { label, role, agent } })).created;
  note('Keep this key now: it is shown only once.');
  printResult(command, { key, ...apiKey }, key);
}

async function list({ limit }: { limit?: number }, command: Command): Promise<void> {
  const listing = await collect(async (page) => (await send(KeysDocument, page)).apiKeys, { limit });
  printListing(command, listing, 'There are no keys.', {
    ID: (key) => key.id,
    KEY: (key) => `${key.prefix}…`,
    ROLE: (key) => key.role,
    'MADE BY': (key) => key.createdBy.name,
    AGENT: (key) => key.agent?.name ?? '',
    'LAST USED': (key) => (key.lastUsedAt ? relativeTime(key.lastUsedAt) : 'never'),
    LABEL: (key) => key.label,
  });
}

async function revoke(id: string, _options: unknown, command: Command): Promise<void> {
  await send(RevokeKeyDocument, { id });
  printResult(command, { id, revoked: true }, 'The key is revoked.');
}

export function keysCommand(program: Command): void {
  const keys = program
    .command('keys')
    .summary('create, list and revoke API keys')
    .description('Manage API keys. A key acts as its maker, at the lower of its own role and theirs.');
  keys
    .command('create')
    .description('make a key, and print it this once')
    .argument('<label>', 'what the key is for')
    .requiredOption('--role <role>', ROLES.join(', '), oneOf(ROLES))
    .option('--agent <name>', 'tie it to this agent, whose name its actions then carry')
    .addHelpText('after', examples('forge keys create "Nightly job" --role member'))
    .action(create);
  keys
    .command('list')
    .description("list your keys, or as an admin everyone's")
    .addOption(limitOption())
    .action(list);
  keys
    .command('revoke')
    .description('stop a key from working')
    .argument('<id>', 'its id in `keys list`')
    .action(revoke);
}
