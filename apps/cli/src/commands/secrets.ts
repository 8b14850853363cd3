import { type Command, Option } from 'commander';
import { send } from '../api/client';
import { collect } from '../api/paging';
import { badUsage } from '../failure';
import { readSecret } from '../input/ask';
import { examples, limitOption, repeated } from '../input/options';
import { printResult } from '../output';
import { relativeTime } from '../terminal/format';
import { printListing } from '../terminal/listing';
import { DeleteSecretDocument, SecretsDocument, SetSecretDocument } from './secrets.generated';

interface SetOptions {
  host?: string[];
  anyHost?: boolean;
  allowUntrusted?: boolean;
  keepValue?: boolean;
}

async function readValue(): Promise<string> {
  const value = await readSecret('Value');
  if (value === '') throw badUsage('Give the value on standard input, or pass --keep-value.');
  return value;
}

async function set(name: string, options: SetOptions, command: Command): Promise<void> {
  const value = options.keepValue ? undefined : await readValue();
  const hosts = options.anyHost ? [] : options.host;
  const { secret } = await send(SetSecretDocument, {
    input: { name, value, hosts, allowUntrusted: options.allowUntrusted },
  });
  const bound = secret.hosts.length > 0 ? ` It goes only to ${secret.hosts.join(', ')}.` : '';
  printResult(command, secret, `Saved the secret ${secret.name}.${bound}`);
}

async function list({ limit }: { limit?: number }, command: Command): Promise<void> {
  const listing = await collect(async (page) => (await send(SecretsDocument, page)).secrets, { limit });
  printListing(command, listing, 'There are no secrets. Add one with `forge secrets set NAME`.', {
    NAME: (secret) => secret.name,
    'UNTRUSTED USE': (secret) => (secret.allowUntrusted ? 'allowed' : 'no'),
    UPDATED: (secret) => relativeTime(secret.updatedAt),
    BY: (secret) => secret.updatedBy.name,
    HOSTS: (secret) => secret.hosts.join(', '),
  });
}

async function remove(name: string, _options: unknown, command: Command): Promise<void> {
  await send(DeleteSecretDocument, { name });
  printResult(command, { name, deleted: true }, `Deleted the secret ${name}.`);
}

export function secretsCommand(program: Command): void {
  const secrets = program
    .command('secrets')
    .summary('set, list and delete secrets')
    .description(
      'Keep the values that definitions name as { secret: NAME }. A value can be set, and never read.',
    );
  secrets
    .command('set')
    .description('save a secret, with its value from standard input')
    .argument('<name>', "the secret's name")
    .option('--host <host>', 'send it to this host and no other (repeatable)', repeated(String))
    .addOption(new Option('--any-host', 'forget its hosts').conflicts('host'))
    .option('--allow-untrusted', 'let untrusted runs use it')
    .option('--no-allow-untrusted', 'keep it to trusted runs, as a new secret is')
    .option('--keep-value', 'change only the settings above')
    .addHelpText(
      'after',
      examples(
        'forge secrets set BILLING_KEY --host billing.example',
        'forge secrets set SIGNING_KEY < key.pem',
      ),
    )
    .action(set);
  secrets
    .command('list')
    .description('list the secrets, without their values')
    .addOption(limitOption())
    .action(list);
  secrets
    .command('delete')
    .description('delete a secret that no definition uses')
    .argument('<name>', "the secret's name")
    .action(remove);
}
